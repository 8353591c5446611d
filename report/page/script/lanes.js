// The timeline's tables, sorted into lanes.

/**
 * A replica, or all replicas of a tenant that has many.
 * @typedef {{label: string, tenant: number} & Record<'slices' | 'requests' | 'kernels' | 'blocks' | 'copies', Track>} Lane
 *
 * @typedef {object} Run
 * @property {Result} result
 * @property {PackedTimeline} packed
 * @property {Record<TableName, Columns>} tables
 * @property {Lane[]} lanes
 * @property {number[]} laneOfReplica
 * @property {Maybe<Track>} switches
 * @property {{from: number, to: number}[]} gaps The times whose slices the page does not keep.
 * @property {number} end
 */

const MOST_LANES_OF_A_TENANT = 8;
/** A canvas has a greatest height. */
const MOST_LANES = 150;

/**
 * The times at which nothing ran though a replica had work, between one replica's slice and another's.
 * @param {Columns} slices
 */
function switchesIn({ begin, length, waited, replica }) {
  const room = () => new Float64Array(begin.length);
  const found = { begin: room(), length: room(), from: room(), to: room() };
  let count = 0;
  let holder = -1;
  let free = -Infinity;
  for (let row = 0; row < begin.length; row++) {
    const since = Math.max(free, begin[row] - waited[row]);
    if (holder >= 0 && holder !== replica[row] && since < begin[row]) {
      found.begin[count] = since;
      found.length[count] = begin[row] - since;
      found.from[count] = holder;
      found.to[count++] = replica[row];
    }
    if (begin[row] + length[row] > free) {
      free = begin[row] + length[row];
      holder = replica[row];
    }
  }
  const rows = new Uint32Array(count);
  for (let row = 0; row < count; row++) rows[row] = row;
  return count === 0 ? null : new Track(found, rows);
}

/** @param {PackedTable} table */
function gapsIn({ cut_at_us: cut, also_kept: kept = [] }) {
  if (cut === null) return [];
  return [{ to_us: cut }, ...kept]
    .map(({ to_us: from }, at) => ({ from: Math.max(from, cut), to: kept.at(at)?.from_us ?? Infinity }))
    .filter(({ from, to }) => from < to);
}

/** @param {Result} result @param {Timeline} timeline @returns {Run} */
function runOf(result, { packed, tables }) {
  /** @type {{label: string, tenant: number}[]} */
  const heads = [];
  const laneOfReplica = packed.replicas.map(({ tenant, number, label }) => {
    const { name, replicas } = result.tenants[tenant];
    if (heads.length >= MOST_LANES) heads[MOST_LANES - 1].label = 'all others';
    else if (replicas <= MOST_LANES_OF_A_TENANT) heads.push({ tenant, label });
    else if (number === 0) heads.push({ tenant, label: `${name} × ${replicas}` });
    return heads.length - 1;
  });
  const [slices, requests, kernels, blocks, copies] = [
    tables.slices,
    tables.requests,
    tables.kernels,
    tables.blocks,
    tables.copies,
  ].map((columns) => tracksOf(columns, laneOfReplica, heads.length));
  const lanes = heads.map((head, at) => ({
    ...head,
    slices: slices[at],
    requests: requests[at],
    kernels: kernels[at],
    blocks: blocks[at],
    copies: copies[at],
  }));
  const ends = [...slices, ...requests, ...copies].map((track) => track.reach.at(-1) ?? 0);
  const takesTurns = result.sharing === 'time-slicing' || result.sharing === 'kernel-exclusive';
  return {
    result,
    packed,
    tables,
    lanes,
    laneOfReplica,
    gaps: gapsIn(packed.tables.slices),
    switches: takesTurns ? switchesIn(tables.slices) : null,
    end: ends.reduce((latest, end) => Math.max(latest, end), 0) || result.duration_s * 1e6,
  };
}

/** @param {Run} run @param {Columns} columns @param {number} row */
function kernelName(run, columns, row) {
  return run.packed.kernel_names[columns.kernel[row]] || 'unnamed';
}

/** @param {Run} run @param {number} replica */
function replicaLabel(run, replica) {
  return run.packed.replicas[replica].label;
}
