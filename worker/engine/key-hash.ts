import { columnsUpTo } from './sql.ts';

/** Equal keys have equal hashes, because every input was cast to the same type first. Equal hashes prove nothing. */
export const keyHashSql = (keys: number): string => `hash(${columnsUpTo(keys).join(', ') || 'NULL'})`;
