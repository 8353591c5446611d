// Figures in words, rounded as the terminal rounds them.

const MISSING = '–';

/** Three digits, or all those before the point. @param {number} value */
function rounded(value) {
  return Math.abs(value) >= 100 ? value.toFixed(0) : String(Number(value.toPrecision(3)));
}

/** @param {number} us @returns {[number, string]} The microseconds in the unit that suits, and its name. */
function timeUnit(us) {
  const size = Math.abs(us);
  if (size >= 1e6 || size === 0) return [1e6, 's'];
  if (size >= 1e3) return [1e3, 'ms'];
  return size >= 1 ? [1, 'µs'] : [1e-3, 'ns'];
}

/** @param {Maybe<number>} us */
function duration(us) {
  if (us === null) return MISSING;
  const [size, unit] = timeUnit(us);
  return `${rounded(us / size)} ${unit}`;
}

/** A moment of the run, with the digits to tell it from one `step` later. @param {number} us @param {number} step */
function instant(us, step) {
  if (us === 0) return '0';
  const [size, unit] = timeUnit(Math.max(Math.abs(us), step));
  return `${(us / size).toFixed(Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9)))} ${unit}`;
}

/** @param {number} count */
function bytes(count) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(count, 1)) / 10));
  return `${rounded(count / 1024 ** power)} ${['B', 'KiB', 'MiB', 'GiB'][power]}`;
}

/** @param {Maybe<number>} value */
function whole(value) {
  return value === null ? MISSING : value.toLocaleString('en-US');
}

/** @param {Maybe<number>} value */
function rate(value) {
  return value === null ? MISSING : `${rounded(value)}/s`;
}

/** @param {Maybe<number>} share */
function percent(share) {
  return share === null ? MISSING : `${(100 * share).toFixed(Math.abs(share) < 0.1 && share !== 0 ? 1 : 0)}%`;
}

/** The model's error. Old results have none for the tail. @param {Maybe<number>} [p50] @param {Maybe<number>} [tail] */
function errorText(p50 = null, tail = p50) {
  return percent(tail) === percent(p50) ? percent(p50) : `${percent(p50)} (${percent(tail)} for p95 and up)`;
}

/** The same on two lines, for a narrow column. @param {Maybe<number>} [p50] @param {Maybe<number>} [tail] */
function errorCell(p50 = null, tail = p50) {
  return [percent(p50), percent(tail) !== percent(p50) && element('small', {}, `p95+ ${percent(tail)}`)];
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** "p99 18.8 ms > 5 ms" @param {Bound} bound */
function boundText({ key, observed_us: observed, limit_us: limit, met }) {
  if (observed === null) return `${key} > ${duration(limit)} (unfinished requests)`;
  // Three digits may not show a near miss.
  const shown = !met && duration(observed) === duration(limit) ? `${observed} µs` : duration(observed);
  // With headroom, a bound is missed below its limit.
  const relation = observed > limit ? '>' : met ? '≤' : 'is too near';
  return `${key} ${shown} ${relation} ${duration(limit)}`;
}
