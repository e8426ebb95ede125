import { literalText } from '../definition/literal.ts';
import type { Source } from '../definition/source-schema.ts';
import { must } from '../errors.ts';
import { constant } from '../expressions/bind.ts';
import { LIMITS } from '../limits.ts';
import { listed } from '../wording.ts';
import { checkDefault, withDefault } from './defaults.ts';
import type { Feed, Operation } from './flow.ts';
import { type Match, type Member, matchColumns, noticeLookalikes } from './match-columns.ts';
import {
  type Context,
  deliver,
  type Field,
  feedOf,
  findField,
  type Shape,
  typeOfWant,
  type Want,
  WantList,
  wantOwn,
} from './shape.ts';
import { checkStrictMembers } from './strict.ts';

export type UnionOptions = Pick<Source, 'operation' | 'match' | 'keep' | 'strict' | 'defaults'>;

export interface Stacked extends Shape {
  /** Every column of any member, whether it is kept or not. */
  matches: (Match & { kept: boolean; default?: string | undefined })[];
  /** How many feeds each member gave to the last call of `feeds`. */
  sides: number[];
}

/** The members' rows, one member after the other, with their columns matched. */
export function stack(members: Member[], options: UnionOptions, { findings }: Context): Stacked {
  const all: Stacked['matches'] = matchColumns(members, options.match, findings).map((match) => ({
    ...match,
    kept: true,
  }));
  noticeLookalikes(all, members, findings);
  if (options.strict) checkStrictMembers(members, findings);
  const unknown = members.every(({ shape }) => shape.unknown);

  const literals = new Map(
    Object.entries(options.defaults ?? {}).map(([name, literal]) => {
      if (findField(all, name) < 0) {
        if (!unknown) findings.notice(`No source has ${name}, so every row gets its default.`, { column: name });
        all.push({ name, places: members.map(() => -1), kept: true });
      }
      const match = must(all[findField(all, name)]);
      match.default = literalText(literal) ?? undefined;
      return [match, literal];
    }),
  );
  const lacking = (match: Match) =>
    members.filter(({ shape }, at) => !shape.unknown && match.places[at] === -1).map(({ name }) => name);
  const partial = all.filter((match) => !literals.has(match) && lacking(match).length > 0);
  if (options.keep === 'common') {
    for (const match of partial) match.kept = false;
    if (partial.length > 0)
      findings.notice(
        `Left out, because not every source has them: ${listed(
          partial.map(({ name }) => name),
          20,
        )}.`,
      );
  } else if (
    (options.operation ?? 'union') !== 'union' &&
    options.operation !== 'distinct' &&
    options.match !== 'position'
  ) {
    for (const match of partial) {
      const advice = 'Set "keep: common" to compare only shared columns, or give it a value in "defaults".';
      findings.conflict(
        `${options.operation} compares whole rows, but ${listed(lacking(match))} ${lacking(match).length > 1 ? 'have' : 'has'} no column ${match.name}. ${advice}`,
        { column: match.name, fix: { kind: 'keepCommon' } },
      );
    }
  }
  const matches = all.filter((match) => match.kept);
  if (matches.length === 0 && !unknown)
    findings.conflict(`${listed(members.map(({ name }) => name))} have no column in common.`);
  if (matches.length > LIMITS.columns)
    findings.conflict(`The result would have ${matches.length} columns; the limit is ${LIMITS.columns}.`);

  const fields = matches.map((match): Field => {
    const own = match.places.flatMap((place, at) => members[at]?.shape.fields[place] ?? []);
    const field = { name: match.name, claims: own.flatMap(({ claims }) => claims), declaredFor: declaredFor(own) };
    const literal = literals.get(match) ?? null;
    return literal === null ? field : withDefault(field, literal);
  });

  const feedsOfMember = ({ shape }: Member, member: number, wants: Want[]): Feed[] => {
    const asked: Want[] = [];
    const answers = wants.map((want) => {
      if (typeof want.field !== 'number') return asked.push(want) - 1;
      const match = must(matches[want.field]);
      const fallback = match.default ?? want.fallback;
      checkDefault(match.name, match.default, want.type, findings);
      const field = must(match.places[member]);
      return field < 0
        ? deliver(constant(fallback ?? null, want.type), want, match.name)
        : asked.push({ ...want, field, fallback }) - 1;
    });
    return shape.feeds(asked).map((feed) => ({
      ...feed,
      values: answers.map((answer) => (typeof answer === 'number' ? must(feed.values[answer]) : answer)),
    }));
  };
  const stacked: Stacked = {
    fields,
    unknown,
    matches: all,
    sides: [],
    feeds(wants) {
      const sides = members.map((member, at) => feedsOfMember(member, at, wants));
      stacked.sides = sides.map((feeds) => feeds.length);
      return sides.flat();
    },
  };
  return stacked;
}

function declaredFor(fields: Field[]): Field['declaredFor'] {
  if (!fields.some((field) => field.declaredFor)) return undefined;
  return fields.every((field) => field.declaredFor === 'all') ? 'all' : 'some';
}

/** Compares the members of `stacked` on all the columns of `shape`, which is `stacked` with its declared types. */
export function compared(
  shape: Shape,
  stacked: Stacked,
  name: Extract<Operation, { kind: 'compare' }>['name'],
  context: Context,
): Shape {
  const feeds = (wants: Want[]): Feed[] => {
    const list = new WantList();
    for (const place of shape.fields.keys()) list.placeOf(wantOwn(shape, place, context));
    const picks = wants.map((want) => list.placeOf(want));
    const inputs = shape.feeds(list.wants);
    const sides = stacked.sides.map((size) => inputs.splice(0, size));
    const operation: Operation = {
      kind: 'compare',
      name,
      sides: sides.length,
      keys: shape.fields.length,
      inputs: list.wants.map(typeOfWant),
    };
    return [feedOf(operation, sides, (column) => picks.map(column))];
  };
  return shape.fields.length === 0 ? shape : { ...shape, feeds };
}
