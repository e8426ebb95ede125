import { useState } from 'react';
import { Dialog } from '../controls/dialog.tsx';
import { Check } from '../controls/fields.tsx';
import { edit } from './editor.ts';
import { EVERY_SHEET, type Uploaded, withUpload } from './uploads.ts';

export function SheetsDialog({ uploaded, onClose }: { uploaded: Uploaded; onClose(): void }) {
  const { source, sheets } = uploaded;
  const [chosen, setChosen] = useState(sheets.slice(0, 1));
  const [isStacked, setStacked] = useState(false);
  const toggle = (sheet: string, on: boolean) =>
    setChosen(sheets.filter((each) => (each === sheet ? on : chosen.includes(each))));

  function add(): void {
    edit((draft) => withUpload(draft, uploaded, isStacked ? [EVERY_SHEET] : chosen));
    onClose();
  }

  return (
    <Dialog
      title={`Choose sheets of ${source.dataset}`}
      action="Add to the canvas"
      disabled={!isStacked && chosen.length === 0}
      onSubmit={add}
      onClose={onClose}
    >
      <fieldset className="field" disabled={isStacked}>
        <legend>Each becomes a source</legend>
        <div className="picker">
          {sheets.map((sheet) => (
            <Check
              key={sheet}
              label={sheet}
              value={isStacked || chosen.includes(sheet)}
              onChange={(on) => toggle(sheet, on)}
            />
          ))}
        </div>
      </fieldset>
      <Check label="Stack every visible sheet as one source" value={isStacked} onChange={setStacked} />
    </Dialog>
  );
}
