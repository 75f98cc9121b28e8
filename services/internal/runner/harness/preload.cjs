// Loaded into every node process. In Jest, Vitest and Mocha it adds the flags
// that write a report and keep the run going after a failure.
'use strict';
const Module = require('module');
const path = require('path');

const report = path.join(__dirname, '..', 'reports', `js-${process.pid}`);
const adapters = {
  jest: { add: ['--json', `--outputFile=${report}`, '--bail=0', '--watchAll=false'], drop: /^(--bail|-b|--json|--outputFile|--watch|--watchAll)(=|$)/ },
  vitest: { add: ['--run', '--reporter=default', '--reporter=json', `--outputFile.json=${report}`, '--bail=0'], drop: /^(--bail|--run|--watch|--outputFile(\.json)?)(=|$)/ },
  mocha: { add: ['--reporter', path.join(__dirname, 'mocha-reporter.cjs'), '--no-bail'], drop: /^(--bail|-b|--reporter|-R)(=|$)/ },
};

function isValueOf(flag, arg) {
  return /^(--reporter|-R|--outputFile(\.json)?)$/.test(flag) || (/^(--bail|-b)$/.test(flag) && /^\d+$/.test(arg));
}

function adapt() {
  const program = /node_modules\/.*\/_?(jest|vitest|mocha)(\.[cm]?js)?$/.exec(process.argv[1] || '');
  // A runner's own workers, and runners that a test starts, are left alone.
  if (!program || process.env.AGENTLOOP_REPORTING) return;
  process.env.AGENTLOOP_REPORTING = 'yes';
  const { add, drop } = adapters[program[1]];
  const given = process.argv.splice(2);
  const kept = given.filter((arg, i) => !drop.test(arg) && !(i > 0 && drop.test(given[i - 1]) && isValueOf(given[i - 1], arg)));
  kept.splice(kept.includes('--') ? kept.indexOf('--') : kept.length, 0, ...add);
  process.argv.push(...kept);
}

adapt();
// A launcher, such as that of nyc before version 15, names the runner only when it hands over to it.
const { runMain } = Module;
Module.runMain = function adaptAndRun(...args) {
  adapt();
  return runMain.apply(this, args);
};
