#!/usr/bin/env node
import { Command } from 'commander';
import manifest from '../package.json';

await new Command('headway').description(manifest.description).version(manifest.version).parseAsync();
