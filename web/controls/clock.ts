import { useEffect, useReducer } from 'react';

const TICK_MILLIS = 1000;

/** Draws a component again every second, while it shows a duration that grows. */
export function useTicking(isTicking: boolean): void {
  const [, tick] = useReducer((ticks: number) => ticks + 1, 0);
  useEffect(() => {
    if (!isTicking) return;
    const timer = setInterval(tick, TICK_MILLIS);
    return () => clearInterval(timer);
  }, [isTicking]);
}
