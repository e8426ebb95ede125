import cronstrue from 'cronstrue';
import type { Trigger } from '../definition/trigger.ts';
import { listed } from '../wording.ts';
import type { Schedule } from './schedule.ts';

export function scheduleInWords({ cron, timezone }: Schedule): string {
  const words = cronstrue.toString(cron, {
    use24HourTimeFormat: true,
    verbose: true,
    throwExceptionOnParseError: false,
  });
  return `${words.startsWith('An error') ? cron : words.replace(/^(Every [^,]+)(, every (minute|hour|day))+$/, '$1')} (${timezone})`;
}

export function triggerInWords(trigger: Trigger, timezone: string): string {
  switch (trigger.kind) {
    case 'cron': {
      const wait = trigger.waitFor ? `, waiting up to ${trigger.waitFor.until} for its files` : '';
      return scheduleInWords({ cron: trigger.cron, timezone }) + wait;
    }
    case 'after':
      return `After ${listed(trigger.jobs)}`;
    case 'arrival':
      return `When a source changes (looked at every ${trigger.every})`;
  }
}
