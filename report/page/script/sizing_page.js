// The report of `size`.

const MOST_OPEN_ROWS = 16;

/** @param {Sizing} sizing @param {SizingPoint} point */
function amountOf(sizing, point) {
  return sizing.varied === 'rate' ? (point.rate_rps ?? 0) : point.replicas;
}

/** The answer is then how few replicas carry the demand. @param {Sizing} sizing */
function seeksFewest(sizing) {
  return sizing.divided && sizing.varied !== 'rate';
}

/** @param {Sizing} sizing @param {SizingAnswer} answer */
function mostOf(sizing, answer) {
  return (sizing.varied === 'rate' ? answer.max_rate_rps : answer.max_replicas) ?? 0;
}

/** 0 if nothing fits. Results of 0.1.0 have no count to deploy.
 * @param {Sizing} sizing @param {Sizing | Mode} answer */
function answerOf(sizing, answer) {
  if (!seeksFewest(sizing)) return mostOf(sizing, answer);
  if (answer.deploy_replicas !== undefined) return answer.deploy_replicas ?? 0;
  const placed =
    'placement' in answer && answer.placement[0]?.tenants.find(({ name }) => name === sizing.tenant);
  return placed ? placed.replicas / sizing.placement[0].gpus : (answer.min_replicas ?? 0);
}

/** @param {Sizing} sizing @param {SizingAnswer} answer */
function carryingText(sizing, answer) {
  const [fewest, most] = [answer.min_replicas, mostOf(sizing, answer)];
  if (fewest === null) return MISSING;
  return fewest === most ? whole(most) : `${whole(fewest)} to ${whole(most)}`;
}

/** @param {Sizing} sizing @param {number} amount */
function amountText(sizing, amount) {
  return sizing.varied === 'rate' ? rate(amount) : whole(amount);
}

/** @param {Sizing} sizing @param {SizingAnswer} answer */
function intervalText(sizing, { interval }) {
  return `${amountText(sizing, interval.low)} to ${amountText(sizing, interval.high)}`;
}

/** @param {SizingAnswer} answer */
function limitText(answer) {
  return answer.search_capped ? 'the search' : (answer.limited_by ?? MISSING);
}

/** @param {Sizing} sizing @param {string} label @param {SizingPoint[]} points */
function pointsTable(sizing, label, points) {
  const rows = points.map((point) => {
    const tenant = completeTenants(point).find(({ name }) => name === sizing.tenant);
    return [
      amountText(sizing, amountOf(sizing, point)),
      trialBadge(point),
      nearestBoundText(point),
      duration(tenant?.latency_us.p50 ?? null),
      duration(tenant?.latency_us.p99 ?? null),
      [
        rate(tenant?.throughput_rps ?? null),
        tenant &&
          tenant.replicas !== point.replicas &&
          element('small', {}, `by ${whole(tenant.replicas)} in the worst mix`),
      ],
      tenant ? bytes(point.memory_bytes) : MISSING,
    ];
  });
  return table(
    label,
    [`<${sizing.varied}`, '<Outcome', '<Nearest SLO', 'p50', 'p99', 'throughput', 'memory'],
    rows,
    [1, 2],
  );
}

/** @param {Sizing} sizing */
function curveSection(sizing) {
  if (sizing.curve.length === 0) return null;
  const figures = element(
    'details',
    {},
    element('summary', {}, `The figures of ${sizing.tenant}`),
    pointsTable(sizing, 'Sizing curve', sizing.curve),
  );
  figures.open = sizing.curve.length <= MOST_OPEN_ROWS;
  return section(
    'Sizing curve',
    simulatedBadge(sizing),
    hint(
      sizing.comparison && `Under ${modeOf(sizing)}. `,
      `The band covers the spread between seeds and the model's error of ${errorText(sizing.model_error.relative, sizing.model_error.tail)}.`,
      hasLargeNodes(sizing) &&
        " Each figure is that of the worst mix that the node's slots admit on one GPU.",
    ),
    sizingCharts(sizing),
    figures,
  );
}

/** @param {Sizing} sizing */
function verificationSection(sizing) {
  const { verification } = sizing;
  return (
    verification &&
    section(
      'Verification',
      sourceBadge({ source: verification.source, checked_on_hardware: sizing.checked_on_hardware }),
      hint(verification.gpu),
      pointsTable(sizing, 'Verification', verification.curve),
    )
  );
}

/** With the MIG size or the time slice. @param {Sizing} sizing */
function modeOf(sizing) {
  return sizing.mode ?? sizing.sharing;
}

/** @param {Sizing} sizing */
function hasLargeNodes(sizing) {
  return !sizing.divided && (sizing.gpus_per_node ?? sizing.placement[0]?.gpus ?? 1) > 1;
}

/** @param {Sizing} sizing */
function sizingFacts(sizing) {
  const unshielded =
    sizing.not_isolated.length > 0 ? `, which does not isolate ${sizing.not_isolated.join(' or ')}` : '';
  const neighbours = (sizing.placement[0]?.tenants ?? []).filter(
    ({ name, mig_profile: size }) => size && name !== sizing.tenant,
  );
  return [
    sizing.gpu.name,
    ...(sizing.comparison ? [] : [`${modeOf(sizing)}${unshielded}`]),
    ...neighbours.map(({ name, mig_profile: size }) => `${name} on MIG ${size}`),
    ...slowdownFacts(sizing.slowdown),
    ...conditionFacts(sizing),
    ...((sizing.gpus_per_node ?? 1) > 1 ? [`${sizing.gpus_per_node} GPUs a node`] : []),
  ];
}

/** @param {Sizing} sizing @returns {[string, string, string]} */
function deployTile({ deploy_replicas: replicas, margin = 'none', tenant }) {
  /** @type {Record<string, string>} */
  const grounds = {
    'model-error': "holds at the bad end of the model's error",
    measured: 'measured on a GPU',
    none: 'holds if the prediction is right',
    missed: "may miss within the model's error",
  };
  if (!replicas) return ['Replicas to deploy', 'none', `no count of ${tenant} is sure to hold`];
  return [margin === 'missed' ? 'Safest count' : 'Replicas to deploy', whole(replicas), grounds[margin]];
}

/** @param {Sizing} sizing */
function sizingTiles(sizing) {
  const answer = answerOf(sizing, sizing);
  if (seeksFewest(sizing)) {
    return tiles([
      deployTile({ ...sizing, deploy_replicas: answer }),
      ['Demand', rate(sizing.demand_rps ?? sizing.curve[0]?.rate_rps ?? null), 'on all replicas together'],
      ['With no margin for error', carryingText(sizing, sizing), `limited by ${limitText(sizing)}`],
    ]);
  }
  const byRate = sizing.varied === 'rate';
  /** @type {[string, string, string][]} */
  const figures = [
    [
      byRate ? 'Highest rate' : 'Most, as predicted',
      amountText(sizing, answer),
      `limited by ${limitText(sizing)}`,
    ],
    ['Interval', intervalText(sizing, sizing), "within the model's error"],
  ];
  if (!byRate && answer > 0 && sizing.deploy_replicas !== undefined)
    figures.splice(sizing.margin === 'measured' ? 0 : 1, 0, deployTile(sizing));
  return tiles(figures);
}

/** @param {Sizing} sizing */
function ownAnswer(sizing) {
  const refuted = sizing.verification?.outcome === 'fewer-fit';
  const answered = sizing.curve.find((point) => amountOf(sizing, point) === answerOf(sizing, sizing));
  const shown = answered ?? sizing.curve.at(0);
  return [
    sizing.verification && list(refuted ? 'notes bad' : 'notes advice', [sizing.verification.text]),
    sizingTiles(sizing),
    enginesTable(sizing.placement.flatMap((node) => node.tenants)),
    shown && windowsTable([['', shown]]),
    list('notes caution', sizing.caveats),
    ...warningList(sizing.warnings),
  ];
}

/** @param {Sizing} sizing @returns {Tone} */
function toneOf(sizing) {
  if (answerOf(sizing, sizing) === 0 || sizing.verification?.outcome === 'fewer-fit') return 'bad';
  return sizing.deploy_replicas === null || sizing.margin === 'missed' ? 'caution' : 'good';
}

/** @param {Sizing} sizing */
function sizingPage(sizing) {
  const top = { name: sizing.name, source: simulatedBadge(sizing), facts: sizingFacts(sizing) };
  const evidence = [curveSection(sizing), verificationSection(sizing)];
  if (!sizing.comparison)
    return [
      firstScreen({ ...top, answer: sizing.text, tone: toneOf(sizing) }, ownAnswer(sizing)),
      ...evidence,
    ];
  const best = rankedModes(sizing, sizing.comparison).find((mode) => answerOf(sizing, mode) > 0);
  return [
    firstScreen(
      {
        ...top,
        source: simulatedBadge(best ?? sizing),
        answer: sizing.comparison.text ?? (best ? `Best is ${best.mode}. ${best.text}` : sizing.text),
        tone: best ? 'good' : 'bad',
      },
      modesTable(sizing, sizing.comparison),
    ),
    section(
      'Your mode',
      simulatedBadge(sizing),
      element('h3', {}, `${modeOf(sizing)}: ${sizing.text}`),
      hint('Exports deploy this mode. For another mode, set it in the scenario and size again.'),
      ownAnswer(sizing),
    ),
    ...evidence,
  ];
}
