/** Text that a spreadsheet would run as a formula. A plain signed number is not one. */
const FORMULA = /^(?![+-]\d+(\.\d+)?$)[=+\-@\t\r]/;

function field(value: unknown, guard: boolean): string {
  if (value === null || value === undefined) return '';
  if (typeof value !== 'string') return String(value);
  const text = guard && FORMULA.test(value) ? `'${value}` : value;
  // Empty text is quoted to tell it from null.
  return text === '' || /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** One line of CSV. Unless `guard` is off, text that looks like a formula gets an apostrophe in front. */
export function csvLine(values: readonly unknown[], guard = true): string {
  return `${values.map((value) => field(value, guard)).join(',')}\n`;
}
