import type { Properties } from '../../model/properties';
import { textOf, textsByName, type Json } from '../events/json';

/** As the log has it. It is only compared here, never read. */
interface Text {
  name: string;
  description: string;
  metadata: Properties;
}

const MOST_KEPT = 10_000;
/** V8 hashes a longer string by its length alone. */
const LONGEST_KEPT = 16_000;

function isSame(known: Properties, metadata: Properties): boolean {
  for (const key in known) if (known[key] !== metadata[key]) return false;
  for (const key in metadata) if (!Object.hasOwn(known, key)) return false;
  return true;
}

/** Loops and streams run the same operators again and again. Equal ones share their text, which is then parsed once. */
export class OperatorTexts {
  private readonly byDescription = new Map<string, Text>();

  of(name: string, node: Json): Text {
    const text = { name, description: textOf(node.simpleString), metadata: textsByName(node.metadata) };
    if (text.description.length > LONGEST_KEPT) return text;
    const known = this.byDescription.get(text.description);
    if (known?.name === name && isSame(known.metadata, text.metadata)) return known;
    if (this.byDescription.size >= MOST_KEPT) this.byDescription.clear();
    this.byDescription.set(text.description, text);
    return text;
  }
}
