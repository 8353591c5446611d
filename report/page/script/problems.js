// What a run's page says first: who failed or missed an SLO, by how much, and why.

/** An older result says where the time was spent, but not who caused a queue. @param {Tenant} tenant */
function waitSentence({ name, blame: { slowest } }) {
  const wait = slowest?.waiting_for.at(0);
  if (!slowest || !wait) return null;
  const [waited, queued] = [wait.us, slowest.queue_us].map((us) => percent(us / slowest.latency_us));
  const whom = wait.tenant === name ? 'its other replicas' : (wait.tenant ?? 'other tenants');
  return (
    `Its slowest requests waited for ${whom} for ${waited} of their time, and queued for ${queued}. ` +
    'Run it again to learn who caused the queue.'
  );
}

/** @param {Result} result @returns {Problem[]} */
function problemsOf({ problems, tenants }) {
  return (
    problems ??
    tenants
      .filter((tenant) => tenant.slo_met === false)
      .map((tenant) => ({
        tenant: tenant.name,
        text: `${tenant.status === 'ok' ? sloFigures(tenant).join(', ') : tenant.status}.`,
        cause: waitSentence(tenant),
      }))
  );
}

/** @param {Result} result */
function problemList(result) {
  return list(
    'notes bad problems',
    problemsOf(result).map(({ tenant, text, cause }) => [
      element('strong', {}, tenant),
      `: ${text} `,
      cause && span('cause', cause),
    ]),
  );
}

/** Those over their limit, or the others. @param {Result} result @param {boolean} over */
function worstWindows({ tenants }, over) {
  return list(
    over ? 'notes caution windows' : 'notes windows',
    tenants.flatMap(({ name, worst_window: window }) =>
      window && (window.met === false) === over ? [`Worst window of ${name}: ${window.text}.`] : [],
    ),
  );
}

/** Each failed replica, unless its tenant's problem says all there is. @param {Result} result */
function untoldFailures({ failures, problems = [], tenants }) {
  const single = new Set(tenants.filter(({ replicas }) => replicas === 1).map(({ name }) => name));
  const told = new Set(problems.map(({ tenant }) => tenant).filter((name) => single.has(name)));
  return failures
    .filter(({ tenant }) => !told.has(tenant))
    .map(({ tenant, replica, status, cause }) => `Replica ${replica} of ${tenant}: ${cause ?? status}`);
}
