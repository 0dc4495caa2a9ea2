// Bar charts by day. Widths are percentages, so a chart fits any card with no script.
import { fill, h } from './dom.js';
import { count, money, utcDay } from './format.js';

const [top, bottom, height] = [8, 124, 146];

/** ceiling returns a round number at or above most, whose half is round too. */
function ceiling(most) {
  const unit = 10 ** Math.floor(Math.log10(most));
  return [1, 2, 4, 6, 8, 10].map((n) => n * unit).find((n) => n >= most);
}

/** chart returns a card and the function that gives it days. Each series is [field, name, class]. */
function chart(title, series, show, least, nothing) {
  const root = h('section.card.chart');
  let days = [], chosen = null;
  const sum = (list, field) => list.reduce((total, day) => total + day[field], 0);
  const total = (day) => series.reduce((all, [field]) => all + day[field], 0);
  const choose = (index) => {
    if (chosen === index) return;
    chosen = index;
    draw();
  };

  function onkeydown(event) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    choose(Math.min(Math.max((chosen ?? days.length) + by, 0), days.length - 1));
  }

  function bar(day, i, scale) {
    const slot = 100 / days.length;
    let y = bottom;
    return h(`g${i === chosen ? '.chosen' : ''}`, { onpointerenter: () => choose(i) },
      h('rect.slot', { x: `${i * slot}%`, width: `${slot}%`, y: top, height: bottom - top }),
      series.filter(([field]) => day[field] > 0).map(([field, , tone]) => {
        const tall = Math.max(day[field] * scale, 1.5);
        return h(`rect.${tone}`, { x: `${(i + 0.16) * slot}%`, width: `${0.68 * slot}%`, y: (y -= tall), height: tall, rx: 1.5 });
      }));
  }

  function draw() {
    const busiest = Math.max(0, ...days.map(total)), most = ceiling(Math.max(busiest, least));
    const ticks = [0, 0.5, 1].map((share) => [bottom - share * (bottom - top), show(share * most).replace(/\.00$/, '')]);
    const shown = days[chosen] ? [days[chosen]] : days;
    const dates = [[0, '0%', 'start'], [days.length >> 1, `${((days.length >> 1) + 0.5) * 100 / days.length}%`, 'middle'], [days.length - 1, '100%', 'end']];
    fill(root,
      h('header', h('h2', title), h('span.aside', days[chosen] ? utcDay(days[chosen].day) : days.length > 0 && `Last ${days.length} days`)),
      h('div.legend', { 'aria-live': chosen === null ? 'off' : 'polite' }, series.map(([field, name, tone]) =>
        h(`span.${tone}`, h('b', show(sum(shown, field))), ` ${name} `))),
      h(`div.plot${busiest > 0 ? '' : '.bare'}`, { tabindex: 0, role: 'group', 'aria-label': `${title} by day. The arrow keys choose a day.`, onkeydown, onblur: () => choose(null), onpointerleave: () => choose(null) },
        h('svg.scale', { height, 'aria-hidden': true }, busiest > 0 && ticks.map(([y, label]) => h('text', { x: '100%', y: y + 4, 'text-anchor': 'end' }, label))),
        h('svg.bars', { height, 'aria-hidden': true },
          ticks.slice(0, busiest > 0 ? 3 : 1).map(([y]) => h('line', { x1: 0, x2: '100%', y1: y + 0.5, y2: y + 0.5 })),
          days.map((day, i) => bar(day, i, (bottom - top) / most)),
          days.length > 0 && dates.map(([i, x, anchor]) => h('text', { x, y: height - 4, 'text-anchor': anchor }, utcDay(days[i].day))),
          days.length > 0 && busiest === 0 && h('text.nothing', { x: '50%', y: 66, 'text-anchor': 'middle' }, nothing))));
  }

  draw();
  return [root, (next) => { days = next; draw(); }];
}

/** charts returns the pair of them, and the function that gives them days. */
export function charts() {
  const [spend, setSpend] = chart('Spend', [['cost_usd', 'spent', 'accent']], money, 0.1, 'Nothing was spent');
  const [outcomes, setOutcomes] = chart('Outcomes',
    [['succeeded', 'succeeded', 'good'], ['failed', 'failed', 'bad'], ['stopped', 'cancelled or refused', 'quiet']], count, 2, 'No round has ended');
  return [h('div.pair', spend, outcomes), (days) => {
    setSpend(days);
    setOutcomes(days.map((day) => ({ ...day, stopped: day.cancelled + day.refused })));
  }];
}
