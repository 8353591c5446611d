// What a plan asks you to have, and how that compares.

/** @param {Plan} plan @param {GpuType} type */
function typeText(plan, type) {
  const residents = plan.placement.filter((node) => node.type === type.name).flatMap((node) => node.tenants);
  const sizes = new Set(residents.flatMap(({ mig_profile: size }) => size ?? []));
  return [
    type.gpu.name,
    [type.sharing, ...sizes].join(' '),
    ...slowdownFacts(type.slowdown),
    ...(type.converted?.length ? ['traces converted to its speed'] : []),
    ...(typeof type.count === 'number' ? [`you own ${whole(type.count)}`] : []),
  ].join(', ');
}

/** @param {Plan} plan */
function shoppingList(plan) {
  const types = plan.gpu_types.filter((type) => type.nodes + type.spare_nodes > 0);
  /** @param {Child | Child[]} title @param {GpuType[]} some */
  const row = (title, some) => {
    /** @param {(type: GpuType) => number} figure */
    const sum = (figure) => some.reduce((all, type) => all + figure(type), 0);
    const gpus = (/** @type {GpuType} */ type) => (type.nodes + type.spare_nodes) * type.per_node;
    return [
      title,
      element('strong', {}, whole(sum(gpus))),
      whole(sum((type) => type.nodes * type.per_node)),
      whole(sum((type) => type.spare_nodes * type.per_node)),
      whole(sum((type) => type.nodes + type.spare_nodes)),
      ...(plan.priced
        ? [
            some.length === 1 ? money(some[0].price ?? 0) : '',
            money(sum((type) => gpus(type) * (type.price ?? 0))),
          ]
        : []),
    ];
  };
  return table(
    'Shopping list',
    ['<GPU type', 'GPUs', 'in use', 'spare', 'machines', ...(plan.priced ? ['price of a GPU', 'cost'] : [])],
    [
      ...types.map((type) => row([type.name, element('small', {}, typeText(plan, type))], [type])),
      ...(types.length > 1 ? [row('In all', types)] : []),
    ],
    [1, 3, 6],
  );
}

/** @param {LowerBound} bound */
function boundBasis({ set_by: setBy, proven }) {
  if (setBy !== 'mixes') return `Set by ${setBy}, with latency left out.`;
  return proven ? 'Proven over all mixes.' : 'Not proven: only over the mixes tried.';
}

/** @param {number} saving */
function savingText(saving) {
  if (Math.abs(saving) < 1e-9) return 'saves nothing';
  return saving < 0 ? `costs ${percent(-saving)} more` : `saves ${percent(saving)}`;
}

/** All without the spares. @param {Plan} plan */
function planTiles(plan) {
  const { lower_bound: bound } = plan;
  const before = plan.current ?? plan.one_gpu_per_replica;
  /** @param {{cost: number}} amount */
  const costOf = ({ cost }) => (plan.priced ? `Costs ${money(cost)}. ` : '');
  /** @type {[string, string, string][]} */
  const figures = [
    [
      plan.spare.gpus > 0 ? 'This plan, without spares' : 'This plan',
      counted(plan.gpus, 'GPU'),
      `${costOf(plan)}${plan.optimal ? 'No placement is cheaper.' : ''}`,
    ],
    [
      plan.current ? 'Current placement' : 'One GPU per replica',
      counted(before.gpus, 'GPU'),
      `${costOf(before)}The plan ${savingText(before.saving)}.`,
    ],
    [
      plan.priced ? 'Lower bound on the cost' : 'Lower bound',
      `${money(bound.cost)}${plan.priced ? '' : ` GPU${bound.cost === 1 ? '' : 's'}`}`,
      `${boundBasis(bound)} The plan is ${percent(bound.gap)} above it.`,
    ],
  ];
  if (plan.optimistic) {
    figures.push([
      'With no margin for error',
      `${plan.optimistic.estimated ? 'about ' : ''}${counted(plan.optimistic.gpus, 'GPU')}`,
      `${costOf(plan.optimistic)}The option --optimistic ${savingText(plan.optimistic.saving)}.`,
    ]);
  }
  for (const more of (plan.more_moves ?? []).slice(-1)) {
    figures.push([
      `With ${counted(more.moves, 'move')}`,
      counted(more.gpus, 'GPU'),
      `${costOf(more)}Against now, that ${savingText(more.saving)}.`,
    ]);
  }
  return tiles(figures);
}
