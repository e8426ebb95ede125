import { LIMITS } from '../../../jobs/limits.ts';
import { Malformed, OPEN, TEXT, type Token, type XmlReader } from './xml-reader.ts';

/** A character that XML cannot hold is written as `_x000D_`, and an underscore that would look like that as `_x005F_`. */
export function withoutEscapes(text: string): string {
  if (!text.includes('_x')) return text;
  return text.replace(/_x([\dA-Fa-f]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** Joins the runs of a shared or an inline string. Its phonetic guide is no part of it. */
export class RichText {
  #text = '';
  #run: string | undefined;
  #isPhonetic = false;

  add(token: Token, xml: XmlReader): void {
    if (token === TEXT) {
      if (this.#run !== undefined) this.#run += xml.text;
    } else if (xml.name === 'rPh') this.#isPhonetic = token === OPEN;
    else if (xml.name === 't' && !this.#isPhonetic) {
      this.#text += withoutEscapes(this.#run ?? '');
      this.#run = token === OPEN ? '' : undefined;
    }
    if (this.#text.length + (this.#run?.length ?? 0) > LIMITS.recordBytes)
      throw new Malformed('a text runs past 16 MiB');
  }

  take(): string {
    const text = this.#text;
    this.#text = '';
    return text;
  }
}
