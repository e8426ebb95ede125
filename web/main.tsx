import './shell/no-eval.ts';
import '@xyflow/react/style.css';
import './styles/base.css';
import './styles/controls.css';
import './styles/tables.css';
import './styles/states.css';
import './styles/union-page.css';
import './styles/canvas.css';
import './styles/monitoring.css';
import './styles/access.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { must } from '../jobs/errors.ts';
import { ignoreDoublePresses } from './controls/double-press.ts';
import { App } from './shell/app.tsx';
import { queries, takePassFromLink } from './shell/session.ts';

ignoreDoublePresses();
window.addEventListener('hashchange', takePassFromLink);
await takePassFromLink();

createRoot(must(document.getElementById('root'))).render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
);
