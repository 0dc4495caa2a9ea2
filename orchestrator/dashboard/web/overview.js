// The front page: what runs, what waits, what it costs.
import { get } from './api.js';
import { charts } from './chart.js';
import { fill, h, icon } from './dom.js';
import { count, duration, money, prose, since } from './format.js';
import { card, empty, failure, linkTo, meter, rows, tile, titleOf, where } from './parts.js';

function agent(signal, live) {
  const attempt = signal.attempts.at(-1), elapsed = signal.started ? Math.max(since(signal.started), 0) : 0;
  const doing = signal.state === 'running' ? signal.reason : 'stopping', activity = live.activity[signal.id];
  return h('li.agent', { 'data-key': signal.id, 'data-state': 'running' },
    h('span.mark', icon('running')),
    h('div.what',
      h('a.title', { href: linkTo(signal, 'transcript') }, titleOf(signal)),
      h('div.meta', where(signal, live.view), h('span', signal.label),
        attempt && [h('span', `attempt ${attempt.number}`), attempt.model && h('span', attempt.model), attempt.worker && h('span', `on ${attempt.worker}`)],
        activity?.cost_usd > 0 && h('span', `${money(activity.cost_usd)} so far`))),
    signal.started && attempt && h('div.elapsed', h('span', h('b', duration(Math.floor(elapsed))), ` of ${duration(attempt.timeout_seconds)}`),
      meter(elapsed, attempt.timeout_seconds, 'Time used')),
    h('div.saying', doing ? prose(doing) : activity?.line || 'Starting…'));
}

function idle(view) {
  if (view.queue.count > 0) return empty('cooldown', 'No agent is running', 'The queue says what each signal waits for.');
  const labels = (view.labels ?? []).flatMap((label, i) => [i > 0 && ' or ', h('code', label)]);
  return empty('watching', view.finished.count + view.review.count > 0 ? 'All quiet' : 'Ready for the first issue',
    labels.length > 0 ? ['Label an issue ', labels, ', or start'] : 'Start', ' one with ', h('code', 'sentinel kickoff'), '.');
}

function section(title, { count: all, signals }, state, view, nothing) {
  const more = h('a.aside', { href: `#/signals?state=${state}` }, all > signals?.length ? `All ${count(all)}` : 'All');
  return card(title, signals && more, signals ? rows(signals, view) : h('p.nothing', nothing));
}

export function overviewPage({ live, signal }) {
  const [now, then, trouble] = [h('div.stack'), h('div.stack'), h('div')];
  const [plots, setDays] = charts();

  function draw() {
    const { view } = live, { limits } = view, first = view.queue.signals?.[0];
    document.title = `${view.paused ? 'Paused · ' : view.agents ? `${view.agents} running · ` : ''}sentinel`;
    fill(now,
      h('div.tiles',
        tile('Agents', count(view.agents), `of ${count(limits.agents)}`, h('progress', { value: view.agents, max: limits.agents, 'aria-label': 'Slots in use' })),
        tile('Queued', count(view.queue.count), '', h('span.note', first ? `The first has waited ${duration(Math.floor(since(first.updated)), true)}` : 'Nothing waits')),
        tile('Spend, 24 hours', money(view.cost_usd_24h), `of ${money(limits.cost_usd_24h).replace(/\.00$/, '')}`, meter(view.cost_usd_24h, limits.cost_usd_24h, 'Daily budget used')),
        tile('Runs, 24 hours', count(view.runs_24h), `of ${count(limits.runs_24h)}`, meter(view.runs_24h, limits.runs_24h, 'Daily runs used'))),
      card('Running', view.running.count > view.running.signals?.length && h('a.aside', { href: '#/signals?state=running' }, `All ${count(view.running.count)}`),
        view.running.signals ? h('ul.rows', view.running.signals.map((one) => agent(one, live))) : idle(view)),
      h('div.pair',
        section('Queue', view.queue, 'queued', view, 'Nothing is waiting.'),
        section('Awaiting review', view.review, 'review', view, 'No pull request is open.')));
    fill(then, section('Finished lately', view.finished, '', view, 'Merged, failed and cancelled work will be listed here.'));
  }

  async function load() {
    try {
      setDays((await get('stats?days=14', signal)).by_day);
      fill(trouble);
    } catch (error) {
      fill(trouble, !live.offline && failure(error));
    }
  }

  return { root: h('div.stack', h('h1.unseen', 'Overview'), now, plots, trouble, then), draw, load };
}
