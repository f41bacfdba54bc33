"""Before a model is saved: what the file will hold, and whether that includes the evidence."""

from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QWidget

from surecut.api.model import Model
from surecut_app.views.widgets.basic import STRETCH, column, describe, having, label


class SaveModelDialog(QDialog):
    def __init__(self, model: Model, parent: QWidget) -> None:
        super().__init__(parent)
        having(self, windowTitle="Save the model", minimumWidth=480)
        self._model, self.chosen = model, model.as_saved(keep_evidence=False)
        self.note = label(self.chosen.privacy_note, wrap=True)
        self.keep_evidence = QCheckBox("&Keep the evidence, so that scored files can name each row's neighbours")
        describe(self.keep_evidence, "Keep the evidence", "The file then holds the training rows and their IDs.")
        self.keep_evidence.setEnabled(model.pipeline.names_neighbours)
        self.keep_evidence.toggled.connect(self._choose)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        save = buttons.addButton("&Save…", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(self.keep_evidence, self.note, STRETCH, buttons, margin=14, spacing=10))
        save.setDefault(True)
        save.setFocus()

    def _choose(self, keep_evidence: bool) -> None:
        self.chosen = self._model.as_saved(keep_evidence)
        self.note.setText(self.chosen.privacy_note)
