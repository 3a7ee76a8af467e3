// A catalog like that of a neutrino experiment. Each raw file is followed by the file reconstructed from it, or one
// time in ten by a simulated one, which has no parent. Any record can be made without those before it.

export interface CatalogFile {
  readonly fid: string;
  readonly namespace: string;
  readonly name: string;
  readonly size: number;
  readonly checksums: Readonly<Record<string, string>>;
  readonly metadata: Readonly<Record<string, string | number | boolean | readonly number[]>>;
  /** File ids, of earlier records. */
  readonly parents: readonly string[];
  /** DIDs. */
  readonly datasets: readonly string[];
}

export const NAMESPACE = 'dune';
export const FIRST_RUN = 10_000;
export const FILES_IN_A_RUN = 200;
export const RARE_KEY = 'dune.calibration_tag';
const FILES_WITH_RARE_KEY = 100;
/** The files are spread evenly over the two years from 2023-01-01, however many they are. */
export const START = 1_672_531_200;
export const DAY = 86_400;
const DAYS = 730;
const CAMPAIGNS = 10;

const RUN_TYPES = ['hd-protodune', 'vd-protodune', 'hd-coldbox', 'vd-coldbox', 'iceberg'];
const STREAMS = ['physics', 'physics', 'cosmics', 'cosmics', 'calibration', 'noise', 'test', 'commissioning'];
const SITES = ['fnal', 'cern', 'bnl', 'ral', 'in2p3', 'nikhef', 'pic', 'prague'];
const MOMENTA = [0.3, 0.5, 1.5, 2.5, 3.5, 6.5, 7.5];

export const datasetOf = (kind: 'raw' | 'derived', campaign: number): string => `${NAMESPACE}:${kind}_${campaign}`;

/** Each holds a twentieth of the files. */
export const DATASETS: readonly string[] = Array.from({ length: CAMPAIGNS }, (_, campaign) => [
  datasetOf('raw', campaign),
  datasetOf('derived', campaign),
]).flat();

/** 32 well-mixed bits. For one seed, no two numbers give the same. */
function hash(n: number, seed: number): number {
  let bits = n + Math.imul(seed, 0x9e3779b9);
  bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
  bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
  return (bits ^ (bits >>> 15)) >>> 0;
}

const BYTES = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));
const hex = (bits: number): string =>
  `${BYTES[bits >>> 24]}${BYTES[(bits >>> 16) & 255]}${BYTES[(bits >>> 8) & 255]}${BYTES[bits & 255]}`;
const pick = <T>(choices: readonly T[], n: number, seed: number): T => choices[hash(n, seed) % choices.length] as T;

export const fidOf = (i: number): string => hex(hash(i, 1)) + hex(hash(i, 2));

/** Record `i`, from 0, of a catalog of `total` files. Records past the end are new files, for benchmarks that write. */
export function catalogFile(i: number, total: number): CatalogFile {
  const [pair, isRaw] = [i >> 1, i % 2 === 0];
  const isSimulated = !isRaw && hash(pair, 3) % 10 === 0;
  const tier = isRaw ? 'raw' : isSimulated ? 'simulated' : 'full-reconstructed';
  const run = FIRST_RUN + Math.floor(i / FILES_IN_A_RUN);
  const subrun = pair % (FILES_IN_A_RUN / 2);
  const campaign = Math.floor((i * CAMPAIGNS) / total) % CAMPAIGNS;
  const runType = pick(RUN_TYPES, run, 4);
  const start = START + Math.floor((i * DAYS * DAY) / total);
  const events = 20 + (hash(pair, 5) % 980);
  const version = `v09_${70 + campaign}_0${hash(run, 6) % 4}`;
  const metadata: Record<string, string | number | boolean | number[]> = {
    'core.run_type': runType,
    'core.data_tier': tier,
    'core.data_stream': pick(STREAMS, run, 7),
    'core.file_type': isSimulated ? 'mc' : 'detector',
    'core.file_format': isRaw ? 'hdf5' : 'artroot',
    'core.file_content_status': hash(i, 8) % 50 === 0 ? 'bad' : 'good',
    'core.runs': [run],
    'core.runs_subruns': [run * 100_000 + subrun],
    'core.start_time': start,
    'core.end_time': start + 30 + (hash(i, 9) % 300),
    'core.event_count': events,
    'core.first_event_number': subrun * 1000,
    'core.last_event_number': subrun * 1000 + events - 1,
    'core.application.family': isRaw ? 'daq' : 'art',
    'core.application.name': isRaw ? 'datawriter' : isSimulated ? 'detsim' : 'reco',
    'core.application.version': version,
    'dune.campaign': `campaign_${campaign}`,
    'dune.config_file': `${isRaw ? 'daq' : 'reco'}_${runType}_stage${hash(run, 10) % 3}_${version}.fcl`,
    'dune.site': pick(SITES, i, 11),
    'dune.daq_test': hash(run, 12) % 20 === 0,
    'beam.momentum': pick(MOMENTA, run, 13),
    'detector.hv_value': 120 + (hash(run, 14) % 61),
    'retention.class': isRaw ? 'rawdata' : 'production',
  };
  const gap = Math.max(1, Math.floor(total / FILES_WITH_RARE_KEY));
  if (i % gap === 0 && i / gap < FILES_WITH_RARE_KEY) metadata[RARE_KEY] = `tag_${i / gap}`;
  return {
    fid: fidOf(i),
    namespace: NAMESPACE,
    name: `${runType}_${tier}_run${run}_${String(subrun).padStart(4, '0')}.${isRaw ? 'hdf5' : 'root'}`,
    size: events * 4_000_000 + (hash(i, 15) % 1_000_000),
    checksums: { adler32: hex(hash(i, 16)) },
    metadata,
    parents: isRaw || isSimulated ? [] : [fidOf(i - 1)],
    datasets: [datasetOf(isRaw ? 'raw' : 'derived', campaign)],
  };
}
