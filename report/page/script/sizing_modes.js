// The table of `size --compare`.

/** The best first. @param {Sizing} sizing @param {Modes} comparison */
function rankedModes(sizing, { modes }) {
  /** @param {Mode} mode */
  const standing = (mode) => {
    if (answerOf(sizing, mode) === 0) return 0;
    return seeksFewest(sizing) && mode.margin !== 'missed' ? 2 : 1;
  };
  const sign = seeksFewest(sizing) ? -1 : 1;
  return modes.toSorted(
    (one, other) =>
      standing(other) - standing(one) || sign * (answerOf(sizing, other) - answerOf(sizing, one)),
  );
}

/** @param {Sizing} sizing @param {Modes} comparison */
function modesTable(sizing, comparison) {
  const { modes, left_out: leftOut, caveats = [] } = comparison;
  const fewest = seeksFewest(sizing);
  const most = Math.max(...modes.map((mode) => answerOf(sizing, mode)));
  const namesGpus = modes.some((mode) => mode.gpu.name !== sizing.gpu.name || mode.slowdown);
  // Version 0.1.0 gave the mark to the mode with the most replicas, also where fewer are better.
  const hasMarks = !fewest || comparison.text !== undefined;
  const rows = rankedModes(sizing, comparison).map((mode) => {
    const amount = answerOf(sizing, mode);
    const text =
      fewest && amount === 0
        ? 'none fits'
        : `${!fewest && mode.search_capped ? '≥ ' : ''}${amountText(sizing, amount)}`;
    return [
      [
        mode.mode,
        namesGpus && element('small', {}, [mode.gpu.name, ...slowdownFacts(mode.slowdown)].join(', ')),
      ],
      text,
      [
        hasMarks && (mode.best || mode.tied) && badge('good', mode.tied ? 'tied for best' : 'best'),
        mode.margin === 'missed' && badge('caution', 'marginal'),
      ],
      // A long bar looks good, and here fewer are better.
      !fewest && stackedBar([{ share: amount / most, colour: 'series-0', title: text }]),
      fewest ? carryingText(sizing, mode) : intervalText(sizing, mode),
      limitText(mode),
      mode.not_isolated.join(', ') || MISSING,
      mode.checked_on_hardware
        ? badge('plain', 'checked on hardware')
        : badge('caution', 'not checked on hardware'),
    ];
  });
  const figures = fewest ? ['deploy', '<', '<', 'carry it'] : [sizing.varied, '<', '<', 'interval'];
  return [
    table(
      'Sharing modes',
      ['<Mode', ...figures, '<Limited by', '<Does not isolate', '<Model'],
      rows,
      [1, 2, 5],
    ),
    list('notes caution', caveats),
    list(
      'notes',
      leftOut.map(({ gpu, sharing, text }) => `Left out on ${gpu}, under ${sharing}: ${text}.`),
    ),
  ];
}
