export const LOG_FOLDER = '_delta_log';

export const commitPath = (version: number): string => `${LOG_FOLDER}/${String(version).padStart(20, '0')}.json`;
