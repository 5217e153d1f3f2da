import { refusal } from '../errors';

/** Regions that share their names, with their standard offset in hours. The first is what an abbreviation is read as. */
type Family = readonly [hours: number, standard: string, summer: string, long: string, regions: string];

// `Intl` is no source for these: its names change with its version, and it has few abbreviations.
// prettier-ignore
const FAMILIES: readonly Family[] = [
  [0, 'UTC', '', 'Coordinated Universal Time', 'Etc/UTC UTC'],
  [0, 'GMT', '', 'Greenwich Mean Time', 'Etc/GMT GMT'],
  [0, 'GMT', 'BST', 'Greenwich Mean Time', 'Europe/London'],
  [-5, 'EST', 'EDT', 'Eastern Standard Time', 'America/New_York America/Toronto America/Detroit US/Eastern EST5EDT'],
  [-6, 'CST', 'CDT', 'Central Standard Time', 'America/Chicago America/Mexico_City US/Central CST6CDT'],
  [-7, 'MST', 'MDT', 'Mountain Standard Time', 'America/Denver America/Phoenix US/Mountain MST7MDT'],
  [-8, 'PST', 'PDT', 'Pacific Standard Time', 'America/Los_Angeles America/Vancouver US/Pacific PST8PDT'],
  [1, 'CET', 'CEST', 'Central European Standard Time', 'Europe/Paris Europe/Amsterdam Europe/Berlin Europe/Brussels ' +
    'Europe/Budapest Europe/Copenhagen Europe/Madrid Europe/Oslo Europe/Prague Europe/Rome Europe/Stockholm ' +
    'Europe/Vienna Europe/Warsaw Europe/Zurich'],
  [2, 'EET', 'EEST', 'Eastern European Standard Time', 'Europe/Bucharest Europe/Athens Europe/Helsinki'],
  [5.5, 'IST', '', 'India Standard Time', 'Asia/Kolkata Asia/Calcutta'],
  [8, 'CST', '', 'China Standard Time', 'Asia/Shanghai'],
  [8, 'SGT', '', 'Singapore Standard Time', 'Asia/Singapore'],
  [9, 'JST', '', 'Japan Standard Time', 'Asia/Tokyo'],
  [9, 'KST', '', 'Korean Standard Time', 'Asia/Seoul'],
  [10, 'AEST', 'AEDT', 'Australian Eastern Standard Time', 'Australia/Sydney Australia/Melbourne Australia/Brisbane'],
];

const BY_REGION = new Map(
  FAMILIES.flatMap((family) => family[4].split(' ').map((region) => [region, family] as const)),
);

/** What Java calls the zone `id` while its offset is `offset` seconds. */
export function zoneName(id: string, offset: number, style: 'short' | 'long'): string {
  const [hours = NaN, standard = '', summer = '', long = ''] = BY_REGION.get(id) ?? [];
  if (offset === hours * 3600) return style === 'short' ? standard : long;
  if (!summer || offset !== (hours + 1) * 3600)
    throw refusal(`the name of the time zone ${id}; print its offset instead`);
  if (style === 'short') return summer;
  return summer === 'BST'
    ? 'British Summer Time'
    : long.replace('Standard', hours === 1 || hours === 2 ? 'Summer' : 'Daylight');
}

/** The region that Java reads an abbreviation as. That region's own rules then decide on summer time. */
export function regionOf(abbreviation: string): { id: string; isStandardTime: boolean } | undefined {
  if (!/^([ECMP][SD]T|CES?T|JST)$/.test(abbreviation)) return undefined;
  const [, standard, , , regions] = FAMILIES.find((family) => family.slice(1, 3).includes(abbreviation))!;
  return { id: regions.split(' ')[0]!, isStandardTime: abbreviation === standard };
}
