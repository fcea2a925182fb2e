export const count = (number: number) =>
  number < 1000
    ? String(number)
    : number < 999_950
      ? `${+(number / 1e3).toFixed(1)}k`
      : `${+(number / 1e6).toFixed(1)}M`;
export const percent = (share: number) => `${Math.round(100 * share)}%`;
export const dollars = (amount: number) => `$${amount.toFixed(amount > 0 && amount < 0.1 ? 3 : 2)}`;
export const capital = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);
export const plural = (number: number, noun: string) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const baseName = (path: string) => path.split("/").findLast(Boolean) ?? path;

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms < 100) return "<0.1s";
  if (seconds >= 60) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  return seconds < 10 ? `${(ms / 1000).toFixed(1)}s` : `${seconds}s`;
}

export function dayGroup(time: number): string {
  const days = Math.ceil((new Date().setHours(0, 0, 0, 0) - time) / 86_400_000);
  return days <= 0 ? "Today" : days === 1 ? "Yesterday" : days < 7 ? "This week" : "Earlier";
}

/** The server's stand-in for a title ends in a time stamp. */
export const titleOf = (session: { title: string }) => session.title.replace(/ - \d{4}-[\d-]+T[\d:.]+Z$/, "");

/** Whether `text` holds every word of `query`, in any letter case. */
export function matches(text: string, query: string): boolean {
  const lower = text.toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}
