import { LIMITS } from '../../../jobs/limits.ts';

// A sheet has millions of tags. General XML parsers make objects for each, which takes longer than all the rest.

export const [OPEN, CLOSE, TEXT, STARVED] = [0, 1, 2, 3] as const;
export type Token = typeof OPEN | typeof CLOSE | typeof TEXT | typeof STARVED;

/** What a workbook holds is not what its format allows. The message says what, without the file's name. */
export class Malformed extends Error {}

const [SPACE, BANG, DOUBLE_QUOTE, QUOTE, SLASH, COLON] = [0x20, 0x21, 0x22, 0x27, 0x2f, 0x3a];
const [RETURN, AMPERSAND] = [0x0d, 0x26];
const [LESS, EQUALS, GREATER, QUESTION] = [0x3c, 0x3d, 0x3e, 0x3f];
const ENTITIES = new Map(Object.entries({ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" }));
const ENCODINGS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };
const CDATA = '<![CDATA[';
const LAST_CODE_POINT = 0x10ffff;

function characterOf(reference: string, name: string): string {
  const code = /^#(\d+|x[\da-f]+)$/i.test(name) ? Number(name.replace('#', '0')) : Number.NaN;
  const character = code <= LAST_CODE_POINT ? String.fromCodePoint(code) : ENTITIES.get(name);
  if (character === undefined || !reference.endsWith(';')) throw new Malformed('its XML has an unknown entity');
  return character;
}

const withLineFeeds = (text: string) => text.replace(/\r\n?/g, '\n');
const unescaped = (text: string) => withLineFeeds(text).replace(/&([^;&]*);?/g, characterOf);

/** The tags and the text of a stream of XML, one by one. Names come without their prefix. */
export class XmlReader {
  /** Of the last tag, and of the last text. */
  name = '';
  text = '';

  readonly #chunks: AsyncGenerator<Buffer>;
  #decoder: InstanceType<typeof TextDecoder> | undefined;
  #xml = '';
  #at = 0;
  #depth = 0;
  #hasRoot = false;
  #closesItself = false;
  /** For each attribute of the last tag: where its name starts and ends, and where its value does. */
  readonly #attributes: number[] = [];
  #attributesEnd = 0;

  constructor(chunks: AsyncGenerator<Buffer>) {
    this.#chunks = chunks;
  }

  /** For when `next` has given `STARVED`. False at the end. */
  async fill(): Promise<boolean> {
    const { done, value } = await this.#chunks.next();
    if (done && (this.#depth !== 0 || !this.#hasRoot)) throw new Malformed('its XML is not complete');
    if (done) return false;
    if (this.#xml.length - this.#at > LIMITS.recordBytes) throw new Malformed('a tag or a text runs past 16 MiB');
    this.#decoder ??= new TextDecoder(ENCODINGS[value.toString('hex', 0, 2)], { fatal: true });
    try {
      // Joining gives a flat string, which is read faster than the pair that + would give.
      this.#xml = [this.#xml.slice(this.#at), this.#decoder.decode(value, { stream: true })].join('');
    } catch {
      throw new Malformed(`its XML is not ${this.#decoder.encoding.toUpperCase()} text`);
    }
    this.#at = 0;
    return true;
  }

  async forEach(use: (token: Token) => void): Promise<void> {
    try {
      while (await this.fill()) for (let token = this.next(); token !== STARVED; token = this.next()) use(token);
    } finally {
      await this.close();
    }
  }

  async close(): Promise<void> {
    await this.#chunks.return(undefined);
  }

  next(): Token {
    if (this.#closesItself) {
      this.#closesItself = false;
      return CLOSE;
    }
    const xml = this.#xml;
    if (this.#at + 1 >= xml.length) return STARVED;
    if (xml.charCodeAt(this.#at) !== LESS) return this.#readText();
    const second = xml.charCodeAt(this.#at + 1);
    return second === BANG || second === QUESTION ? this.#readSpecial() : this.#readTag(second === SLASH);
  }

  attribute(name: string): string | undefined {
    const places = this.#attributes;
    for (let at = 0; at < this.#attributesEnd; at += 4) {
      const start = places[at] ?? 0;
      if ((places[at + 1] ?? 0) - start !== name.length || this.#xml.charCodeAt(start) !== name.charCodeAt(0)) continue;
      if (name.length === 1 || this.#xml.startsWith(name, start))
        return this.#textIn(places[at + 2] ?? 0, places[at + 3] ?? 0);
    }
    return undefined;
  }

  /** XML spells a boolean in two ways. */
  isSet(name: string): boolean {
    const value = this.attribute(name);
    return value === '1' || value === 'true';
  }

  #textIn(start: number, end: number): string {
    const xml = this.#xml;
    for (let at = start; at < end; at++) {
      const code = xml.charCodeAt(at);
      if (code === AMPERSAND || code === RETURN) return unescaped(xml.slice(start, end));
    }
    return xml.slice(start, end);
  }

  #readText(): Token {
    const end = this.#xml.indexOf('<', this.#at);
    if (end < 0) return STARVED;
    this.text = this.#textIn(this.#at, end);
    this.#at = end;
    return TEXT;
  }

  #readTag(isClosing: boolean): Token {
    const xml = this.#xml;
    let start = this.#at + (isClosing ? 2 : 1);
    let at = start;
    for (; at < xml.length; at++) {
      const code = xml.charCodeAt(at);
      if (code === GREATER || code === SLASH || code <= SPACE) break;
      if (code === COLON) start = at + 1;
    }
    const end = this.#readAttributes(at);
    if (end < 0) return STARVED;
    this.name = xml.slice(start, at);
    this.#at = end + 1;
    this.#hasRoot = true;
    this.#closesItself = xml.charCodeAt(end - 1) === SLASH;
    if (!this.#closesItself) this.#depth += isClosing ? -1 : 1;
    return isClosing ? CLOSE : OPEN;
  }

  /** Gives the place of the tag's last character, or -1 if that has not come yet. */
  #readAttributes(from: number): number {
    const xml = this.#xml;
    const places = this.#attributes;
    let [start, end] = [from, from];
    this.#attributesEnd = 0;
    for (let at = from; at < xml.length; at++) {
      const code = xml.charCodeAt(at);
      if (code === GREATER) return at;
      if (code === DOUBLE_QUOTE || code === QUOTE) {
        places[this.#attributesEnd++] = start;
        places[this.#attributesEnd++] = end;
        places[this.#attributesEnd++] = ++at;
        while (at < xml.length && xml.charCodeAt(at) !== code) at++;
        places[this.#attributesEnd++] = at;
      } else if (code > SPACE && code !== EQUALS && code !== COLON) {
        if (end !== at) start = at;
        end = at + 1;
      }
    }
    return -1;
  }

  /** CDATA is text. Comments and instructions are empty text. */
  #readSpecial(): Token {
    const xml = this.#xml;
    const start = this.#at;
    if (start + CDATA.length > xml.length) return STARVED;
    const isData = xml.startsWith(CDATA, start);
    let ending = ']]>';
    if (xml.startsWith('<?', start)) ending = '?>';
    else if (xml.startsWith('<!--', start)) ending = '-->';
    else if (!isData) throw new Malformed('its XML has a document type, which a workbook may not have');
    const end = xml.indexOf(ending, start);
    if (end < 0) return STARVED;
    this.text = isData ? withLineFeeds(xml.slice(start + CDATA.length, end)) : '';
    this.#at = end + ending.length;
    return TEXT;
  }
}
