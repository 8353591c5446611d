// The report of `plan`.

const MOST_NODES = 60;

/** @param {PlannedNode} node */
function nodeName(node) {
  return node.name ?? `Node ${node.node}`;
}

/** @param {string} label @param {number} share @param {string} text */
function gauge(label, share, text) {
  return div(
    'gauge',
    span('hint', label),
    span('', text),
    stackedBar([{ share, colour: 'faint', title: `${label}: ${percent(Math.min(share, 1))}` }]),
  );
}

/** @param {PlannedNode} node @param {Map<string, number>} places Of the services. */
function nodeCard(node, places) {
  const trial = node.worst_gpu;
  const nearest = nearestBound(trial);
  const replicas = node.tenants.reduce((sum, tenant) => sum + tenant.replicas, 0);
  return element(
    'article',
    { class: 'node' },
    element(
      'header',
      {},
      element('h3', {}, `${nodeName(node)}: ${node.gpus > 1 ? `${node.gpus} × ` : ''}${node.type}`),
      trialBadge(trial),
    ),
    hint(
      `${node.gpu.name}, ${node.sharing}`,
      !node.model_error.checked_on_hardware && ', not checked on hardware',
    ),
    stackedBar(
      node.tenants.map(({ name, replicas: count }) => ({
        share: count / replicas,
        colour: seriesColour(places.get(name) ?? 0),
        title: `${name} × ${count}`,
      })),
    ),
    list(
      'residents',
      node.tenants.map(({ name, replicas: count, mig_profile: profile }) =>
        tenantName(`${name} × ${count}${profile ? ` (${profile})` : ''}`, places.get(name) ?? 0),
      ),
    ),
    gauge(
      'Memory',
      trial.memory_bytes / node.gpu.memory_bytes,
      `${bytes(trial.memory_bytes)} of ${bytes(node.gpu.memory_bytes)}`,
    ),
    nearest && gauge('Nearest SLO', nearest.share, nearestBoundText(trial)),
    enginesTable(node.tenants),
  );
}

/** @param {Plan} plan */
function movesSection(plan) {
  const faults = (plan.current?.faults ?? []).map(({ node, text }) => [node ?? MISSING, text]);
  const moves = (plan.moves ?? []).map(({ service, from, to }, index) => [
    whole(index + 1),
    service,
    to ?? MISSING,
    from ?? MISSING,
  ]);
  return (
    faults.length + moves.length > 0 &&
    section(
      'Moves',
      simulatedBadge(plan),
      faults.length > 0 && element('h3', {}, 'Why'),
      faults.length > 0 && table('Faults', ['<Node', '<What does not hold now'], faults),
      moves.length > 0 && element('h3', {}, 'In this order'),
      moves.length > 0 && table('Moves', ['<Step', '<Service', '<Start on', '<Then stop on'], moves),
    )
  );
}

/** Services that fail for one reason share a line. @param {Plan} plan */
function unplacedList(plan) {
  const byReason = Map.groupBy(
    plan.services.filter(({ impossible }) => impossible),
    ({ impossible }) => impossible?.text,
  );
  return list(
    'notes bad',
    [...byReason].map(([reason, services]) => [
      element('strong', {}, `No place for ${services.map(({ name }) => name).join(', ')}`),
      `: ${reason}.`,
    ]),
  );
}

/** @param {Plan} plan */
function planPage(plan) {
  const places = new Map(plan.services.map(({ name }, index) => [name, index]));
  const services = plan.services.map(({ name, replicas, rate_rps: perSecond, impossible }, index) => [
    tenantName(name, index),
    whole(replicas),
    rate(perSecond),
    impossible
      ? [badge('bad', 'not placed'), ` ${impossible.text}`]
      : plan.placement
          .filter((node) => node.tenants.some((tenant) => tenant.name === name))
          .map(nodeName)
          .join(', '),
  ]);
  return [
    firstScreen(
      {
        name: plan.name,
        answer: plan.text,
        tone: !plan.complete ? 'bad' : plan.margin === 'missed' ? 'caution' : 'good',
        source: simulatedBadge(plan),
        facts: [
          ...conditionFacts(plan),
          ...(plan.spare_demand > 0 ? [`${givenPercent(plan.spare_demand)} spare demand`] : []),
        ],
      },
      unplacedList(plan),
      plan.placement.length > 0 && [shoppingList(plan), planTiles(plan)],
      warningList([...plan.caveats, ...plan.warnings]),
    ),
    movesSection(plan),
    plan.placement.length > 0 &&
      section(
        'Placement',
        simulatedBadge(plan),
        plan.placement.some((node) => node.gpus > 1) &&
          hint('Memory and SLO are those of the worst mix that a GPU of the node can get.'),
        gallery(plan.placement, MOST_NODES, (node) => nodeCard(node, places)),
      ),
    section(
      'Services',
      simulatedBadge(plan),
      table('Services', ['<Service', 'replicas', 'rate of each', '<On nodes'], services, [1, 3]),
      windowsTable(plan.placement.map((node) => [nodeName(node), node.worst_gpu])),
    ),
  ];
}
