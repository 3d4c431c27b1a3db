import { runBundle } from '../bytecode';

runBundle('worker-main.js', 'worker');
