// What sentinel ran itself, and what the gate refused, run by run from the latest.
import { fill, h, icon } from './dom.js';
import { capital, duration, prose, words } from './format.js';
import { empty, grade } from './parts.js';

const trees = {
  base: 'on the base',
  'base+tests': 'on the base, with only the new tests',
  result: 'on the result',
  'result+old tests': 'on the result, with the old tests',
};

function check(one, { grade: graded, checks }) {
  // The proof is a failing test: without the fix or, for a replicate, on the result.
  const provingTree = checks.some(({ tree }) => tree === 'base+tests') ? 'base+tests' : 'result';
  const wanted = graded === 'proven' && !one.passed && one.kind === 'test' && one.tree === provingTree;
  const state = one.passed ? 'succeeded' : 'failed';
  return h('details.check', { 'data-state': wanted ? 'cancelled' : state, open: !graded && !one.passed && one.tree === 'result' },
    h('summary', h('span.mark', icon(state)),
      h('span.what', h('code', one.command), h('span.meta', `${capital(one.kind)} ${trees[one.tree] ?? one.tree}`)),
      h('span.note', one.passed ? 'passed' : wanted ? 'failed, as it should' : one.detail || 'failed', ` · ${duration((one.elapsed ?? 0) / 1e9)}`)),
    h('pre', { tabindex: 0 }, one.output || (one.passed ? 'No output was kept.' : 'It printed nothing.')));
}

const part = (title, ...body) => h('div', h('h4.over', title), ...body);
const bullets = (title, items, show) => items?.length > 0 && part(title, h('ul.bullets', items.map((item) => h('li', show(item)))));

function verdictOf({ verdict }) {
  const evidence = verdict.evidence ?? {};
  return [
    h('p.cause', grade(evidence.grade) || h('span.chip.bad', capital(words(verdict.outcome))), h('span', prose(evidence.cause || verdict.reason))),
    evidence.warnings?.map((warning) => h('div.banner.caution', icon('alert'), h('p', prose(warning)))),
    evidence.checks && h('div.checks', evidence.checks.map((one) => check(one, evidence))),
    bullets('Tests that failed without the change', evidence.tests, (name) => h('code', name)),
    bullets('Findings', evidence.findings, prose),
    bullets('Files', evidence.files, (name) => h('code', name)),
    evidence.test_diff && part('The change to the tests', h('pre', { tabindex: 0 }, evidence.test_diff)),
    verdict.summary && part("The agent's own account, not verified", h('blockquote', verdict.summary)),
    bullets("The agent's notes", verdict.notes, String),
  ];
}

const denialsOf = ({ denials }) => h('ul.denials', denials.map((denial) =>
  h('li', { 'data-state': 'refused' }, h('span.mark', icon('refused')), h('div.what', h('code', denial.subject), h('p', prose(denial.text))))));

function byRun(has, body, nothing) {
  const root = h('div');
  return { root, show({ runs }) {
    const sections = runs.map((run, i) => has(run) && h('section.verdict', { 'data-key': run.id },
      h('h3', `Run ${i + 1}`, h('span.note', ` round ${run.round}, attempt ${run.attempt}${run.model ? `, ${run.model}` : ''}`)), body(run))).filter(Boolean);
    fill(root, sections.length ? sections.reverse() : nothing());
  } };
}

export const evidenceTab = () => byRun((run) => run.verdict, verdictOf,
  () => empty('shield', 'No evidence yet', 'When a run ends, sentinel runs the checks itself and shows them here.'));

export const denialsTab = () => byRun((run) => run.denials, denialsOf,
  () => empty('shield', 'Nothing was denied', 'Commands and edits that the gate refuses are listed here.'));
