import { readText } from '@cadastre/system/files';

/** What can be had of a JSON object that another team wrote, which is nothing if the file is missing or damaged. */
export function looseJson(file: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(readText(file)) };
  } catch {
    return {};
  }
}
