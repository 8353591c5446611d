// The report of `compare` for two sizings or two plans.

/** @param {AnswerComparison} comparison */
function answerComparisonPage({ a, b, headline, differing_settings: settings, figures, warnings }) {
  /** @param {Maybe<number>} value */
  const number = (value) => (value === null ? MISSING : money(value));
  const source = () =>
    simulatedBadge({ checked_on_hardware: a.checked_on_hardware && b.checked_on_hardware });
  return [
    firstScreen(
      { name: `${a.path} against ${b.path}`, answer: headline, tone: 'plain', source: source(), facts: [] },
      table(
        'Differences',
        ['<', a.path, b.path, 'difference'],
        [
          ...settings.map((row) => [row.setting, row.a, row.b, '']),
          ...figures.map((row) => [
            row.label,
            number(row.a),
            number(row.b),
            `${(row.difference ?? 0) > 0 ? '+' : ''}${number(row.difference)}`,
          ]),
        ],
      ),
      list('notes caution', warnings),
    ),
    section(
      'Answers',
      source(),
      [a, b].flatMap((side) => [
        element('h3', {}, side.path),
        element('p', {}, side.text),
        list('notes caution', side.caveats),
      ]),
    ),
  ];
}
