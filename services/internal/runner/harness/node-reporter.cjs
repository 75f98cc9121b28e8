// Reports the tests of `node --test` to agentloop.
'use strict';
const path = require('path');
const { fileURLToPath } = require('url');
const { inspect } = require('util');
const emit = require('./emit.cjs');

module.exports = async function* report(events) {
  const titles = [];
  const stderr = new Map();
  let crashed = false;
  for await (const { type, data } of events) {
    const file = data && data.file && (data.file.startsWith('file:') ? fileURLToPath(data.file) : path.resolve(data.file));
    if (type === 'test:stderr') stderr.set(file, ((stderr.get(file) || '') + data.message).slice(-8000));
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    if (type !== 'test:pass' && type !== 'test:fail') continue;

    const { error, type: shape } = data.details;
    const test = { suite: file, file, line: data.line, name: [...titles.slice(0, data.nesting), data.name].join(' > ') };
    if (path.resolve(data.name) === file) {
      // The entry of a file that crashed, or that has bare assertions and no tests.
      const output = error ? stderr.get(file) || error.message : '';
      crashed = crashed || Boolean(error);
      emit(!error ? 'passed' : output.includes('AssertionError') ? 'failed' : 'broken', { ...test, name: file, output });
    } else if (shape === 'suite') {
      if (error && error.failureType !== 'subtestsFailed' && error.failureType !== 'hookFailed') emit('broken', { ...test, output: inspect(error.cause || error) });
    } else if (data.skip || data.todo) {
      emit('skipped', test);
    } else {
      emit(error ? 'failed' : 'passed', { ...test, output: error ? inspect(error.cause || error) : '' });
    }
  }
  if (!crashed) emit('finished');
};
