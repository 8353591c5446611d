// What ran on the GPU in the place of a chosen request.

const MOST_RIVALS = 8;
const MOST_RIVAL_KERNELS = 3;

/** Otherwise there is only the name of each slice's last. @param {Run} run @param {number} until */
function knowsKernels(run, until) {
  const { rows, cut_at_us: cut } = run.packed.tables.kernels;
  return rows > 0 && until <= (cut ?? Infinity);
}

/** @template Key @param {Map<Key, number>} times @param {Key} key @param {number} us */
function addTime(times, key, us) {
  times.set(key, (times.get(key) ?? 0) + us);
}

/**
 * By tenant, the time that other replicas held the GPU between the two, and their kernels' part of it. A kernel's
 * own span includes the time for which it was switched out, so only its part within slices counts.
 * @param {Run} run @param {number} replica @param {number} from @param {number} to
 */
function rivalsOf(run, replica, from, to) {
  const { slices, kernels } = run.tables;
  const named = knowsKernels(run, to);
  const rivals = run.result.tenants.map((_, tenant) => ({
    tenant,
    us: 0,
    replicas: new Set(),
    kernels: /** @type {Map<string, number>} */ (new Map()),
  }));
  for (const lane of run.lanes) {
    for (const slice of lane.slices.running(from, to)) {
      const holder = slices.replica[slice];
      const begin = Math.max(slices.begin[slice], from);
      const end = Math.min(slices.begin[slice] + slices.length[slice], to);
      if (holder === replica || end <= begin) continue;
      const rival = rivals[run.packed.replicas[holder].tenant];
      rival.us += end - begin;
      rival.replicas.add(holder);
      const within = named
        ? lane.kernels.running(begin, end).filter((row) => kernels.replica[row] === holder)
        : [];
      if (within.length === 0) addTime(rival.kernels, kernelName(run, slices, slice), end - begin);
      for (const row of within) {
        const ran =
          Math.min(kernels.begin[row] + kernels.length[row], end) - Math.max(kernels.begin[row], begin);
        addTime(rival.kernels, kernelName(run, kernels, row), ran);
      }
    }
  }
  return rivals.filter(({ us }) => us > 0).sort((one, other) => other.us - one.us);
}

/** @param {Map<string, number>} times */
function longestKernels(times) {
  const names = [...times].sort((one, other) => other[1] - one[1]).map(([name]) => name);
  const more = names.length - MOST_RIVAL_KERNELS;
  return [
    ...names
      .slice(0, MOST_RIVAL_KERNELS)
      .map((name) => element('div', { class: 'kernel', title: name }, name)),
    more > 0 && element('small', {}, `and ${whole(more)} more`),
  ];
}

/** @param {Run} run @param {number} replica @param {ChosenRequest} request */
function rivalsPanel(run, replica, { tenant: self, from, to }) {
  const gap = run.gaps.find((missing) => missing.from < to && missing.to > from);
  if (gap && gap.to >= to)
    return hint('This request lies past the part of the timeline that the page keeps.');
  const since = run.gaps.findLast((missing) => missing.to < to && missing.to > from)?.to ?? from;
  const rivals = rivalsOf(run, replica, since, to);
  const rest = rivals.splice(MOST_RIVALS);
  const rows = rivals.map(({ tenant, us, replicas, kernels }) => [
    [
      tenantName(run.result.tenants[tenant].name, tenant),
      run.result.tenants[tenant].replicas > 1 &&
        element('small', {}, counted(replicas.size, tenant === self ? 'other replica' : 'replica')),
    ],
    duration(us),
    longestKernels(kernels),
  ]);
  if (rest.length > 0)
    rows.push([
      counted(rest.length, 'other tenant'),
      duration(rest.reduce((sum, { us }) => sum + us, 0)),
      '',
    ]);
  const kernels = knowsKernels(run, to) ? '<Longest kernels' : '<Last kernels of its slices';
  return div(
    '',
    rows.length > 0
      ? table('What ran meanwhile', ['<Ran meanwhile', 'Time', kernels], rows)
      : hint('No other replica ran a kernel meanwhile.'),
    since > from && hint(`The page keeps only the last ${duration(to - since)} of this request.`),
  );
}
