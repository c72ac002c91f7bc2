import type { SequentialCommand, Step, StreamingCommand, StreamingStage } from '../../command.js';
import { fieldText, parseJson } from '../../eval/documents/json-tree.js';
import { type OptionType, oneOf } from '../../parse/arguments.js';
import { notRequiring, requiring, requiringAll } from '../../rows/required-fields.js';
import { type Row, textOf, type Value, valuesOf } from '../../rows/row.js';
import { expandFields, ordinaryPattern } from '../../rows/wildcards.js';
import { columnsAfter, requiredFieldsOf } from '../../runtime/run.js';
import type { CommandDefinition } from '../definition.js';
import { CommandTemplate, runStages, startSteps } from './template.js';

/** The most fields whose compiled commands are cached, in addition to those of the current row. */
const MAX_STARTED_FIELDS = 10_000;

const PLACEHOLDER: OptionType<string> = { expected: 'some text', read: (text) => text || undefined };

const ITEMS = {
  multivalue: valuesOf,
  json_array: (value: Value): readonly string[] => arrayItems(value) ?? [],
  auto_collections: (value: Value): readonly string[] => arrayItems(value) ?? valuesOf(value),
};

export const foreach: CommandDefinition = {
  name: 'foreach',
  syntax: 'foreach [mode=multifield|multivalue|json_array|auto_collections] FIELD... [COMMANDS]',
  summary:
    'Runs the commands for each field, as <<FIELD>>, with <<MATCHSTR>> for what the wildcards stood for. In the other modes, runs them for each <<ITEM>> of one field, numbered by <<ITER>>.',
  example: "* | foreach *_ms [eval <<MATCHSTR>>_seconds='<<FIELD>>'/1000]",
  parse(args) {
    const start = args.cursor.mark();
    const options = args.options({
      mode: oneOf('multifield', 'multivalue', 'json_array', 'auto_collections'),
      fieldstr: PLACEHOLDER,
      matchstr: PLACEHOLDER,
      matchseg1: PLACEHOLDER,
      matchseg2: PLACEHOLDER,
      matchseg3: PLACEHOLDER,
      itemstr: PLACEHOLDER,
      iterstr: PLACEHOLDER,
    });
    const patterns = args.someFields();
    const template = new CommandTemplate(args);
    args.end();
    const { mode = 'multifield', itemstr = '<<ITEM>>', iterstr = '<<ITER>>' } = options;
    if (mode !== 'multifield') {
      if (patterns.length > 1 || patterns[0].includes('*'))
        args.fail(`mode=${mode} takes one field, without wildcards.`, start);
      return eachItem(patterns[0], ITEMS[mode], template, itemstr, iterstr);
    }
    const stepsFor = (field: string, captures: readonly string[]): Step[] =>
      template.steps(
        new Map([
          [options.fieldstr ?? '<<FIELD>>', field],
          [options.matchstr ?? '<<MATCHSTR>>', captures.join('')],
          [options.matchseg1 ?? '<<MATCHSEG1>>', captures[0] ?? ''],
          [options.matchseg2 ?? '<<MATCHSEG2>>', captures[1] ?? ''],
          [options.matchseg3 ?? '<<MATCHSEG3>>', captures[2] ?? ''],
        ]),
      );
    if (!patterns.some((pattern) => pattern.includes('*')))
      return inSequence(patterns.flatMap((field) => stepsFor(field, [])));
    // Parses the commands once with dummy names, so that a syntax error is reported before the search runs.
    stepsFor('FIELD', ['A', 'B', 'C']);
    return eachMatch(patterns, stepsFor);
  },
};

function inSequence(steps: readonly Step[]): StreamingCommand {
  return {
    kind: 'streaming',
    requiredFields: (after) => requiredFieldsOf(steps, after),
    async start(environment) {
      const stages = await startSteps(steps, environment);
      return {
        columns: (before) => columnsAfter(stages, before),
        step(row, emit) {
          for (const result of runStages(stages, [row])) emit(result);
        },
      };
    },
  };
}

/** Runs the commands for each field that a wildcard matches: among the columns if known, else in each row. */
function eachMatch(
  texts: readonly string[],
  stepsFor: (field: string, captures: readonly string[]) => Step[],
): SequentialCommand {
  const patterns = texts.map(ordinaryPattern);
  return {
    kind: 'sequential',
    requiredFields: requiringAll,
    start(environment) {
      const started = new Map<string, StreamingStage[]>();
      const stagesFor = async (names: Iterable<string>): Promise<StreamingStage[]> => {
        const fields = expandFields(texts, names);
        if (started.size > MAX_STARTED_FIELDS + fields.length) started.clear();
        for (const field of fields.filter((name) => !started.has(name))) {
          const captures = patterns.find(({ test }) => test(field))?.captures(field);
          started.set(field, captures ? await startSteps(stepsFor(field, captures), environment) : []);
        }
        return fields.flatMap((field) => started.get(field) ?? []);
      };
      let forColumns: StreamingStage[] | undefined;
      return {
        columns: (before) => forColumns && columnsAfter(forColumns, before),
        async *run(input) {
          for await (const page of input) {
            const columns = input.columns();
            forColumns ??= columns && (await stagesFor(columns));
            if (forColumns) {
              yield runStages(forColumns, page);
            } else {
              const results: Row[][] = [];
              for (const row of page) results.push(runStages(await stagesFor(row.keys()), [row]));
              yield results.flat();
            }
          }
        },
      };
    },
  };
}

/** Runs the commands for each item. Items are passed in temporary fields, so that data is never parsed as SPL. */
function eachItem(
  field: string,
  itemsOf: (value: Value) => readonly string[],
  template: CommandTemplate,
  itemText: string,
  numberText: string,
): StreamingCommand {
  // The text's length makes the names unique, since a nested foreach always has a shorter text.
  const temporary = [`_item${template.text.length}`, `_iter${template.text.length}`];
  const steps = template.steps(new Map<string, string>().set(itemText, temporary[0]).set(numberText, temporary[1]));
  return {
    kind: 'streaming',
    // The commands may not run at all, so the fields in `after` stay required even if the commands set them.
    requiredFields: (after) =>
      requiring(requiring([field], after), notRequiring(temporary, requiredFieldsOf(steps, after))),
    async start(environment) {
      const stages = await startSteps(steps, environment);
      return {
        columns: (before) => columnsAfter(stages, before),
        step(row, emit) {
          const value = row.get(field);
          let rows = [row];
          for (const [i, item] of (value === undefined ? [] : itemsOf(value)).entries()) {
            for (const each of rows) each.set(temporary[0], item).set(temporary[1], i);
            rows = runStages(stages, rows);
          }
          for (const result of rows) {
            for (const name of temporary) result.delete(name);
            emit(result);
          }
        },
      };
    },
  };
}

function arrayItems(value: Value): string[] | undefined {
  const json = parseJson(textOf(value));
  return Array.isArray(json) ? json.map(fieldText) : undefined;
}
