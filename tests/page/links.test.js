// The manual's own links lead somewhere, as GitHub renders it.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import Slugger from 'github-slugger';
import { marked } from 'marked';

const inDocs = readdirSync('docs')
  .filter((name) => name.endsWith('.md'))
  .map((name) => join('docs', name));

function tokensOf(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(page, 'utf8')), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

function anchorsOf(page) {
  const slugger = new Slugger();
  return tokensOf(page, 'heading').map(({ text }) => slugger.slug(text));
}

function linksOf(page) {
  return tokensOf(page, 'link', 'image')
    .filter(({ href }) => !URL.canParse(href))
    .map(({ href }) => {
      const [path, anchor] = href.split('#');
      return { href, anchor, file: path ? join(dirname(page), path) : page };
    });
}

const resolves = ({ file, anchor }) => existsSync(file) && (!anchor || anchorsOf(file).includes(anchor));

test('every relative link and anchor resolves', () => {
  const dead = ['README.md', 'CHANGELOG.md', ...inDocs].flatMap((page) =>
    linksOf(page)
      .filter((link) => !resolves(link))
      .map(({ href }) => `${page}: ${href}`),
  );
  assert.deepEqual(dead, []);
});

test('the README links to every page', () => {
  const linked = new Set(linksOf('README.md').map(({ file }) => file));
  const missing = inDocs.filter((page) => !linked.has(page));
  assert.deepEqual(missing, []);
});
