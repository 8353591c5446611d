// The real program, in a folder that goes away with the tests.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export const scratch = mkdtempSync(join(tmpdir(), 'cotenant-page-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));

const program = resolve(process.env.COTENANT_PROGRAM ?? process.env.COTENANT_BUILT ?? 'build/cotenant');

/** Built beside the program, from recording_page.cpp. */
export const recordingPage = resolve(process.env.COTENANT_BUILT ?? 'build/cotenant', '../recording_page');

export const HOSTILE = '</script><img src=x onerror=alert(1)>';

export function cotenant(...words) {
  return spawnSync(program, words, { encoding: 'utf8', cwd: scratch, maxBuffer: 1 << 28 });
}

export function write(name, content) {
  writeFileSync(join(scratch, name), typeof content === 'string' ? content : JSON.stringify(content));
  return name;
}

export function read(...path) {
  return readFileSync(join(scratch, ...path), 'utf8');
}

/** Runs a command with `--out name`. */
export function produce(name, ...words) {
  const { status, stderr } = cotenant(...words, '--out', name);
  assert.ok([0, 1, 4].includes(status), stderr);
  return { name, file: join(scratch, name, 'report.html'), json: JSON.parse(read(name, 'summary.json')) };
}

export function scenario(name, tenants, more = {}) {
  return write(`${name}.yaml`, { version: 1, gpu: 'h100', duration: '1s', tenants, ...more });
}

export const kernel = (name, time, more = {}) => ({
  kernel: { name, block_time: time, blocks: 132, ...more },
});

export const VICTIM = {
  name: 'api',
  arrivals: { poisson: '100/s' },
  slo: { p99: '3ms' },
  memory: '2GiB',
  request: [kernel('answer', '200us')],
};
export const NEIGHBOUR = {
  name: 'neighbour',
  replicas: 2,
  memory: '8GiB',
  request: [kernel('crunch', '20ms')],
};
export const CHAT = {
  name: 'chat',
  llm: { model: resolve('tests/fixtures/h100/llm/config.json'), gpu_memory_utilization: 0.3 },
  arrivals: { poisson: '4/s' },
  tokens: { input: 500, output: 50 },
};
