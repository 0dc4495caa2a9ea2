// One signal: where it stands, what can be done about it, and its tabs.
import { act, ask } from './act.js';
import { get } from './api.js';
import { diffTab } from './diff.js';
import { fill, h, icon, outside } from './dom.js';
import { denialsTab, evidenceTab } from './evidence.js';
import { ago, capital, duration, money, prose, since, words } from './format.js';
import { failure, grade, pull, stateName, titleOf } from './parts.js';
import { timelineTab } from './timeline.js';
import { transcriptTab } from './transcript.js';

// A tab is a function of {base, signal, choice}, which returns {root, show}. show takes the story.
const tabs = new Map([['timeline', timelineTab], ['transcript', transcriptTab], ['diff', diffTab], ['evidence', evidenceTab], ['denials', denialsTab]]);

function commands({ can, pull_request: url, pull_request_state: state }, base) {
  const retry = (steal) => act(`${base}/retry`, { steal }, 'A new round is queued.');
  const steal = async () => await ask('Take this over?', h('p', 'Another sentinel holds the claim. If it is still at work, its result is dropped.'), 'Leave it', 'Take over') && retry(true);
  const cancel = async () => await ask('Cancel this round?', h('p', 'Its agent is stopped, and nothing more is published. You can retry it later.'), 'Keep going', 'Cancel the round')
    && act(`${base}/cancel`, {}, 'Cancelled.');
  return h('div.buttons',
    can.retry && h('button.button', { id: 'retry', 'data-key': 'retry', onclick: () => retry(false) }, icon('retry'), 'Retry'),
    can.steal && h('button.button', { id: 'steal', 'data-key': 'steal', onclick: steal }, icon('retry'), 'Take over'),
    can.cancel && h('button.button.danger', { id: 'cancel', 'data-key': 'cancel', onclick: cancel }, icon('cancelled'), 'Cancel'),
    ['draft', 'open'].includes(state) && outside('.button.solid', url, 'Review', icon('out')));
}

function heading(story, base) {
  return [
    h('div.heading', h('h1', titleOf(story)), commands(story, base)),
    h('div.standing', h('span.chip.state', { 'data-state': story.state }, icon(story.state), stateName(story.state)), grade(story.evidence), pull(story),
      h('div.meta', story.repo && outside('', story.url, story.repo, story.issue > 0 && `#${story.issue}`, story.url && icon('out')),
        story.label && h('span', story.label), story.actor && h('span', `asked by ${story.actor}`), ago(story.updated))),
    (story.reason || story.advice) && !story.can.say && h('div.why', { 'data-state': story.state },
      story.reason && h('p', prose(story.reason)), story.advice && h('p.advice', prose(story.pull_request ? story.advice.replace(story.pull_request, 'the pull request') : story.advice))),
  ];
}

function run(one, number, link) {
  const { verdict } = one, outcome = verdict?.outcome ?? 'running';
  const state = ['running', 'succeeded', 'cancelled'].includes(outcome) ? outcome : 'failed';
  return h('li.run', { 'data-state': state }, h('span.mark', icon(state)), h('div.what',
    h('a', { href: `${link}/transcript/${number}` }, `Run ${number}: ${words(outcome)}`),
    h('div.meta', one.model && h('span', one.model), one.worker && h('span', `on ${one.worker}`)),
    h('div.meta', h('span', one.follow_up ? `${one.follow_up === 'ci' ? 'CI' : one.follow_up} follow-up` : `attempt ${one.attempt}`),
      h('span', duration(verdict ? (verdict.elapsed ?? 0) / 1e9 : Math.floor(since(one.started)))), verdict?.cost_usd > 0 && h('span', money(verdict.cost_usd)))));
}

function facts(story, link, spending) {
  const unpriced = story.attempts.some((attempt) => attempt.unpriced);
  const list = [
    ['Cost', unpriced ? 'Unknown: the model has no price' : money(story.cost_usd + spending)], ['Round', story.round > 0 && story.round],
    ['CI', story.ci && capital(words(story.ci))], ['To post', story.unsent?.map(words).join(', ')],
    ['Branch', story.branch && h('code', story.branch)], ['Id', h('code', story.id)],
  ];
  return [
    h('section', h('h2.over', 'Runs'), story.runs.length ? h('ol.runs', story.runs.map((one, i) => run(one, i + 1, link))) : h('p.meta', 'No agent has started.')),
    h('section', h('h2.over', 'Details'), h('dl.facts', list.filter(([, value]) => value).map(([name, value]) => [h('dt', name), h('dd', value)]))),
  ];
}

function steering(base) {
  const box = h('input', { id: 'message', placeholder: 'Tell the agent something…', 'aria-label': 'Message to the agent', required: true, autocomplete: 'off' });
  async function onsubmit(event) {
    event.preventDefault();
    if (await act(`${base}/say`, { text: box.value }, 'The agent has your message.')) box.value = '';
  }
  return h('form.steer', { onsubmit, hidden: true }, box, h('button.button.solid', 'Steer'));
}

export function signalPage({ path, live, signal }) {
  const base = `signals/${path[0]}`, link = `#/signal/${path[0]}`;
  const [head, bar, panel, side, steer] = [h('div.top'), h('nav.tabs', { 'aria-label': 'Views of the signal' }), h('div.panel'), h('aside.side'), steering(base)];
  const body = h('div.split', { hidden: true }, h('div.stack', h('section.card', bar, panel), steer), side);
  let story, tab;

  function move([, asked, choice]) {
    const name = tabs.has(asked) ? asked : 'timeline', left = new AbortController();
    tab?.left.abort();
    tab = { ...tabs.get(name)({ base, choice, signal: AbortSignal.any([signal, left.signal]) }), name, left };
    panel.replaceChildren(tab.root);
    draw();
    if (story) tab.show(story);
  }

  function draw() {
    if (!story) return;
    document.title = `${titleOf(story)} · sentinel`;
    const denials = story.runs.reduce((sum, one) => sum + (one.denials?.length ?? 0), 0);
    fill(head, heading(story, base));
    fill(bar, [...tabs.keys()].map((name) => h('a', { href: `${link}/${name}`, 'aria-current': name === tab.name && 'page' },
      capital(name), name === 'denials' && denials > 0 && h('span.badge', denials))));
    fill(side, facts(story, link, (story.started && live.activity[story.id]?.cost_usd) || 0));
    body.hidden = false;
    steer.hidden = !story.can.say;
  }

  async function load() {
    try {
      story = await get(base, signal);
    } catch (error) {
      if (!story && !live.offline) fill(head, failure(error));
      return;
    }
    draw();
    tab.show(story);
  }

  move(path);
  return { root: h('div.stack', head, body), draw, load, move };
}
