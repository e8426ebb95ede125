/** Parquet keeps the longitude first whatever the system says, so these are one. */
const LONGITUDE_LATITUDE = ['', 'OGC:CRS84', 'EPSG:4326'];

/** How Parquet says that a coordinate system is not known. */
export const UNKNOWN_CRS = 'srid:0';

/** The definition of a coordinate system that is given as PROJJSON, and not by a name. */
export function projjsonOf(crs: string): { id?: { authority: string; code: string | number } } | undefined {
  try {
    return crs.startsWith('{') ? JSON.parse(crs) : undefined;
  } catch {
    return undefined;
  }
}

/** What tells coordinate systems apart. Each release of PROJ words a definition anew, so its code counts if it has one. */
export function crsName(crs = ''): string | undefined {
  const id = projjsonOf(crs)?.id;
  const name = id ? `${id.authority}:${id.code}` : crs;
  return LONGITUDE_LATITUDE.includes(name) ? undefined : name;
}
