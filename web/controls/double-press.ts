/** Buttons that are meant to be pressed in quick succession, such as Undo, carry `data-repeats`. */
const REPEATING = '[data-repeats], .react-flow__controls';
const CONTROLS = 'button, a, label, summary, input, select, textarea';

function drop(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

/**
 * For the whole page: the second click of a double click presses no button, and no control that has come
 * under the pointer since the first. A key that is held down presses once.
 */
export function ignoreDoublePresses(): void {
  let firstClicked: Element | null = null;

  function onClick(event: MouseEvent): void {
    const control = (event.target as Element).closest(CONTROLS);
    if (event.detail === 1) firstClicked = control;
    if (event.detail < 2 || !control || control.closest(REPEATING)) return;
    if (control.matches('button') || control !== firstClicked) drop(event);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const repeats = (event.target as Element).closest(`textarea, ${REPEATING}`);
    if (event.key === 'Enter' && event.repeat && !repeats) drop(event);
  }

  window.addEventListener('click', onClick, { capture: true });
  window.addEventListener('keydown', onKeyDown, { capture: true });
}
