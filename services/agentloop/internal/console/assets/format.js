// Numbers, money and times in the reader's language.

import { h } from "./dom.js";
import { t } from "./preferences.js";

const locale = () => document.documentElement.lang;

/** @type {Map<string, unknown>} */
const formats = new Map();

/**
 * Making a format costs far more than using it.
 * @template F, O
 * @param {new (locale: string, options: O) => F} Format
 * @param {NoInfer<O>} options
 */
function format(Format, options) {
  const key = JSON.stringify([Format.name, locale(), options]);
  if (!formats.has(key)) formats.set(key, new Format(locale(), options));
  return /** @type {F} */ (formats.get(key));
}

/** @param {number} value */
export const count = (value) => format(Intl.NumberFormat, {}).format(value);

/** @param {number} share */
export const percent = (share) => `${Math.round(share * 100)}%`;

/** @param {Usage} usage */
export const tokensOf = (usage) => usage.input_tokens + usage.output_tokens;

/** @param {Usage} usage */
export function cost({ known_cost_usd: known, unpriced_tokens: unpriced }) {
  if (known === 0) return unpriced ? t("cost.unknown") : "–";
  const digits = known < 0.1 ? { maximumSignificantDigits: 2 } : {};
  return (unpriced ? "≥ " : "") + format(Intl.NumberFormat, { style: "currency", currency: "USD", ...digits }).format(known);
}

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const units = [["day", 86400], ["hour", 3600], ["minute", 60]];

/** @param {number} seconds */
export function duration(seconds) {
  const spell = (/** @type {string} */ unit, /** @type {number} */ value, digits = 0) =>
    format(Intl.NumberFormat, { style: "unit", unit, unitDisplay: locale() === "ja" && unit !== "millisecond" ? "long" : "narrow", maximumFractionDigits: digits }).format(value).replace(" ", "");
  const at = units.findIndex(([, length]) => seconds >= length);
  if (at < 0) return seconds < 1 ? spell("millisecond", seconds * 1000) : spell("second", seconds, seconds < 10 ? 1 : 0);
  const [[unit, size], [lesser, lesserSize]] = [units[at], units[at + 1] ?? ["second", 1]];
  return `${spell(unit, Math.floor(seconds / size))} ${spell(lesser, Math.floor((seconds % size) / lesserSize))}`;
}

/**
 * @param {string} moment
 * @param {Intl.DateTimeFormatOptions} options
 */
export const date = (moment, options = { dateStyle: "medium", timeStyle: "medium" }) => format(Intl.DateTimeFormat, options).format(new Date(moment));

/** @param {string} moment */
export function ago(moment) {
  const seconds = (Date.now() - Date.parse(moment)) / 1000;
  const found = units.find(([, length]) => seconds >= length);
  const text = found ? format(Intl.RelativeTimeFormat, { style: "short" }).format(-Math.floor(seconds / found[1]), found[0]) : t("time.now");
  return h("time", { datetime: moment, title: date(moment) }, text);
}
