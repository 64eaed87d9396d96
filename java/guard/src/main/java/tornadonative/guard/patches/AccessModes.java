package tornadonative.guard.patches;

import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import tornadonative.guard.rewriting.ClassFile;
import tornadonative.guard.rewriting.Code;
import tornadonative.guard.rewriting.Draft;
import tornadonative.guard.rewriting.Find;
import tornadonative.guard.rewriting.Misfit;
import tornadonative.guard.rewriting.Patch;

/**
 * TornadoVM works out on a pool of threads which arguments a kernel reads and writes, and passes the answer through a
 * static field. So a kernel can get another's answer, for good, and its input is then never uploaded. This takes the
 * answer from the local variable that was stored in the field.
 */
public final class AccessModes implements Patch {
    private static final String SKETCHER = "runtime/sketcher/TornadoSketcher";
    private static final String BUILDER = "buildSketch(";
    private static final String FIELD = "methodAccesses";

    @Override
    public String name() {
        return "access-modes";
    }

    @Override
    public String releases() {
        return "1.0.9 to 5.2";
    }

    @Override
    public boolean isNeeded(Draft draft) {
        return draft.open(SKETCHER).read(BUILDER).stream().anyMatch(AccessModes::setsTheField);
    }

    @Override
    public void apply(Draft draft) {
        ClassFile sketcher = draft.open(SKETCHER);
        for (MethodNode builder : sketcher.editAll(BUILDER)) {
            if (setsTheField(builder)) {
                List<FieldInsnNode> uses = Find.uses(builder, FIELD);
                Misfit.unless(uses.size() == 2 && uses.get(1).getOpcode() == Opcodes.GETSTATIC,
                        "it does not set " + FIELD + " once and then read it once");
                new Code().local(variableThatLasts(uses.get(0), uses.get(1))).putInPlaceOf(builder, uses.get(1));
            }
        }
    }

    private static boolean setsTheField(MethodNode method) {
        return Find.all(method, Opcodes.PUTSTATIC).stream().anyMatch(it -> ((FieldInsnNode) it).name.equals(FIELD));
    }

    /** The variable that {@code store} takes its value from, which must still hold that value at {@code read}. */
    private static int variableThatLasts(AbstractInsnNode store, AbstractInsnNode read) {
        Misfit.unless(store.getPrevious().getOpcode() == Opcodes.ALOAD, FIELD + " is not set from a variable");
        for (AbstractInsnNode between = store; between != read; between = between.getNext()) {
            // A frame marks a place that a branch leads to.
            Misfit.unless(!(between instanceof FrameNode) && between.getOpcode() != Opcodes.ASTORE,
                    "it branches or sets a variable before it reads " + FIELD);
        }
        return ((VarInsnNode) store.getPrevious()).var;
    }
}
