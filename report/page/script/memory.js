// GPU memory: each tenant's peak, with what its contexts cost, and the total over time.

const GIBIBYTE = 1024 ** 3;

/** @param {Child} name @param {MemoryUse} use @param {string} shade @param {Maybe<number>} capacity */
function memoryRow(name, use, shade, capacity) {
  if (use.total === null || use.contexts === null || use.allocated === null || !capacity) {
    const sizes = [use.contexts, use.allocated, use.total].map((size) =>
      size === null ? MISSING : bytes(size),
    );
    return [name, ...sizes, MISSING, ''];
  }
  return [
    name,
    bytes(use.contexts),
    bytes(use.allocated),
    bytes(use.total),
    percent(use.total / capacity),
    stackedBar([
      {
        share: use.contexts / capacity,
        colour: shade,
        shape: 'hatched',
        title: `contexts ${bytes(use.contexts)}`,
      },
      { share: use.allocated / capacity, colour: shade, title: `allocated ${bytes(use.allocated)}` },
    ]),
  ];
}

/** Null if nothing changes while requests run. @param {Run} run */
function memoryChart(run) {
  const { begin, replica, context, allocated } = run.tables.memory;
  const held = run.packed.replicas.map(() => ({ contexts: 0, total: 0 }));
  const sum = { contexts: 0, total: 0 };
  /** @type {Map<number, typeof sum>} */
  const steps = new Map();
  begin.forEach((time, row) => {
    const now = { contexts: context[row], total: context[row] + allocated[row] };
    sum.contexts += now.contexts - held[replica[row]].contexts;
    sum.total += now.total - held[replica[row]].total;
    held[replica[row]] = now;
    steps.set(Math.max(time, 0), { ...sum });
  });
  // Every run takes memory at its start and gives it back at its end.
  const changes = begin.some((time, row) => time > 0 && context[row] > 0);
  if (!changes) return null;
  const last = run.packed.tables.memory.cut_at_us ?? run.end;
  if (last > begin[begin.length - 1]) steps.set(last, sum);
  const values = [...steps.values()];
  const capacity = run.result.gpu.memory_bytes;
  return lineChart({
    title: 'Over time',
    description: 'GPU memory in use over time',
    x: { label: 'time', values: [...steps.keys()], format: duration },
    format: bytes,
    unit: GIBIBYTE,
    lines: [
      { label: 'total', colour: 'series-0', style: 'stepped', values: values.map((use) => use.total) },
      { label: 'contexts', colour: 'faint', style: 'stepped', values: values.map((use) => use.contexts) },
    ],
    limits: capacity ? [{ label: `the GPU has ${bytes(capacity)}`, y: capacity }] : [],
  });
}

/** @param {Result} result @param {Maybe<Run>} run */
function memorySection(result, run) {
  const capacity = result.gpu.memory_bytes;
  const rows = result.tenants.map((tenant, index) =>
    memoryRow(tenantName(tenant.name, index), tenant.peak_memory_bytes, seriesColour(index), capacity),
  );
  return section(
    'Memory',
    gpuSideBadges(result),
    hint('At its peak. Each process pays for a CUDA context before it allocates anything.'),
    result.sharing === 'mps' && hint('The last row includes the context of the MPS server.'),
    table(
      'Memory',
      ['<Tenant', 'contexts', 'allocated', 'total', 'share', capacity ? `<of ${bytes(capacity)}` : ''],
      [...rows, memoryRow('All at once', result.peak_memory_bytes, 'faint', capacity)],
      [3, 4],
    ),
    legend([
      [swatch('faint', 'hatched'), 'contexts'],
      [swatch('faint'), 'allocated'],
    ]),
    run && memoryChart(run),
  );
}
