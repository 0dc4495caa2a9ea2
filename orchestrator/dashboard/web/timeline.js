// A signal's events, oldest first.
import { fill, h } from './dom.js';
import { clock, day, plural, prose } from './format.js';

const atOnce = 300;

export function timelineTab() {
  const root = h('div');
  let routine = false, shown = atOnce;

  function show(story) {
    const all = story.timeline.filter((moment) => routine || !moment.routine), moments = all.slice(-shown);
    const hidden = story.timeline.filter((moment) => moment.routine).length;
    fill(root,
      all.length > shown && h('button.more', { 'data-key': 'more', onclick() { shown += atOnce; show(story); } }, 'Show earlier events'),
      h('ol.timeline', moments.map((moment, i) => [
        (i === 0 || day(moment.time) !== day(moments[i - 1].time)) && h('li.day', day(moment.time)),
        h(`li.moment.${moment.routine ? 'routine' : moment.tone ?? ''}`, { 'data-key': moment.seq },
          h('time', { datetime: moment.time }, clock(moment.time)), h('p', prose(moment.text))),
      ])),
      hidden > 0 && h('button.more', { 'data-key': 'routine', onclick() { routine = !routine; show(story); } },
        `${routine ? 'Hide' : 'Show'} ${plural(hidden, 'bookkeeping event')}`));
  }

  return { root, show };
}
