import { defineConfig } from 'vite';

// Node takes a millisecond to find and link each module, and a small union would load 300. So the command is built
// into a few chunks, which still load only when they are needed. The servers' large packages stay outside.
export default defineConfig({
  publicDir: false,
  ssr: {
    noExternal: [
      '@commander-js/extra-typings',
      '@zip.js/zip.js',
      'commander',
      'cron-parser',
      'eventsource-parser',
      'fastest-levenshtein',
      'fastify-type-provider-zod',
      'flatbuffers',
      'fzstd',
      /^hyparquet/,
      'luxon',
      'numfmt',
      'p-limit',
      'picomatch',
      'yaml',
      'yocto-queue',
      'zod',
    ],
  },
  build: {
    ssr: true,
    outDir: 'dist/command',
    target: 'node20',
    rolldownOptions: {
      input: { main: 'cli/main.ts', thread: 'worker/formats/thread.ts' },
      // A constant that stands in the reader's loops as a literal leaves V8 more room to build functions into them.
      optimization: { inlineConst: { mode: 'all', pass: 3 } },
      output: {
        // V8 folds a `const` into the reader's loops, but loads a `var` each time.
        topLevelVar: false,
        // Without comments and spaces the command starts sooner. Names stay, so that a stack can be read.
        minify: { compress: false, mangle: false },
        comments: { legal: true, annotation: false, jsdoc: false },
      },
    },
  },
});
