/** The regions in the order in which subscribers are dealt to them, with the codes that the data carries. */
export const REGIONS = { dogu: 'east', bati: 'west', kuzey: 'north', guney: 'south', merkez: 'central' } as const;
export type Region = keyof typeof REGIONS;
export const REGION_CODES = Object.keys(REGIONS) as [Region, ...Region[]];

export const TYPES = ['residential', 'commercial'] as const;
export type SubscriberType = (typeof TYPES)[number];

export const PERIODS = Array.from({ length: 12 }, (_, month) => `2026-${String(month + 1).padStart(2, '0')}`);
