import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { datasetNameOf } from '../../../jobs/definition/dataset-name.ts';
import { Choice, plainOptions, SelectField, TextField } from '../../controls/fields.tsx';
import { datasetList } from '../../datasets/dataset-queries.ts';
import { nameProblem, PlaceFields } from '../place-fields.tsx';
import { movedTo, type Target } from './target-settings.ts';

const KINDS = [
  ['new', 'New dataset'],
  ['existing', 'Existing dataset'],
] as const;

interface DatasetProps {
  target: Target;
  onChange(target: Target): void;
  /** A dataset that exists has become the target. */
  onExisting(target: Target): void;
}

export function DatasetFields({ target, onChange, onExisting }: DatasetProps) {
  const datasets = useQuery(datasetList).data ?? [];
  const published = datasets.filter(({ kind }) => kind === 'published').map(({ name }) => name);
  const folder = `${target.workspace}/${target.collection}/`;
  const siblings = published.filter((name) => name.startsWith(folder)).map((name) => name.slice(folder.length));
  const exists = siblings.includes(target.dataset);
  const isTaken = datasets.some(({ name }) => name === datasetNameOf(target));
  const [chosen, setChosen] = useState<'new' | 'existing'>();
  const kind = chosen ?? (exists ? 'existing' : 'new');

  function move(place: Partial<Target>, nextKind = kind): void {
    const moved = movedTo(target, place);
    setChosen(nextKind);
    onChange(moved);
    if (nextKind === 'existing' && published.includes(datasetNameOf(moved))) onExisting(moved);
  }

  const takenProblem = exists
    ? 'This collection has a dataset of that name. To write to it, choose "Existing dataset".'
    : 'This collection has uploaded files under that name.';
  return (
    <>
      <PlaceFields place={target} onChange={(place) => move(place)} />
      <Choice
        label="Target dataset"
        value={kind}
        options={KINDS}
        onChange={(next) => move(next === 'new' ? { dataset: '' } : {}, next)}
      />
      {kind === 'new' ? (
        <TextField
          label="Dataset name"
          value={target.dataset}
          onChange={(dataset) => move({ dataset })}
          problem={isTaken ? takenProblem : nameProblem(target.dataset)}
          data-first
          required
        />
      ) : (
        <SelectField
          label="Dataset"
          value={exists ? target.dataset : ''}
          options={[['', 'Choose…'], ...plainOptions(siblings)]}
          onChange={(dataset) => move({ dataset })}
          hint={!exists && 'Only a dataset that a job has published can be a target. Uploaded files are never changed.'}
          required
        />
      )}
    </>
  );
}
