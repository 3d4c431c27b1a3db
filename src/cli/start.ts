#!/usr/bin/env node
import { runBundle } from '../bytecode';

const words = process.argv.slice(2);
runBundle('command.js', /^[a-z]{1,16}$/.test(words[0] ?? '') && !words.includes('--help') ? words[0] : 'help');
