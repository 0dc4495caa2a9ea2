// Puts numbers, times and sentinel's sentences in the reader's terms.
import { h } from './dom.js';

let skew = 0;
export const setClock = (time) => { skew = Date.parse(time) - Date.now(); };

/** since returns the seconds from a time to now, by the daemon's clock. */
export const since = (time) => (Date.now() + skew - Date.parse(time)) / 1000;

const counts = new Intl.NumberFormat('en');
const dollars = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });
const timeOfDay = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const dayAndTime = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
const fullDay = new Intl.DateTimeFormat(undefined, { dateStyle: 'full' });
const shortDay = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', timeZone: 'UTC' });

export const none = '–';
export const count = (n) => counts.format(n);
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? '' : 's'}`;
export const money = (usd) => (usd === null ? none : dollars.format(usd));
export const percent = (rate) => (rate === null ? none : `${Math.round(rate * 100)}%`);
export const words = (name) => name.replaceAll('_', ' ');
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const clock = (time) => timeOfDay.format(new Date(time));
export const day = (time) => fullDay.format(new Date(time));
export const utcDay = (date) => shortDay.format(new Date(date));
export const moment = (time) => dayAndTime.format(new Date(time));

const units = [[86400, 'd'], [3600, 'h'], [60, 'm'], [1, 's']];

/** duration gives the largest unit, and the next unless it is coarse. */
export function duration(seconds, coarse = false) {
  if (seconds === null) return none;
  const at = units.findIndex(([size]) => seconds >= size);
  if (at < 0) return seconds > 0 ? '<1s' : '0s';
  const [[size, unit], next] = units.slice(at);
  const rest = next && !coarse && Math.floor((seconds % size) / next[0]);
  return `${Math.floor(seconds / size)}${unit}${rest ? ` ${rest}${next[1]}` : ''}`;
}

export function ago(time) {
  const seconds = since(time);
  return h('time', { datetime: time, title: moment(time) }, seconds < 60 ? 'just now' : `${duration(seconds, true)} ago`);
}

/** prose shows one of sentinel's sentences, with `code` as code and its times in local time. */
export function prose(text) {
  const local = (part) => part.replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g, (time) => (Date.parse(time) ? moment(time) : time));
  return capital(text ?? '').split(/`([^`]+)`/).map((part, i) => (i % 2 ? h('code', part) : local(part)));
}
