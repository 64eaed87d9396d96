package tornadonative.guard.patches;

import java.util.Collection;
import java.util.List;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;
import tornadonative.guard.rewriting.ClassFile;
import tornadonative.guard.rewriting.Code;
import tornadonative.guard.rewriting.Draft;
import tornadonative.guard.rewriting.Find;
import tornadonative.guard.rewriting.Misfit;
import tornadonative.guard.rewriting.Patch;

/**
 * At each execution, TornadoVM asks twice for every array whether the graph consumes it from another, and builds a
 * stream for each question. This searches the same lists in a loop.
 */
public final class ConsumedLookup implements Patch {
    private static final String INTERPRETER = "runtime/interpreter/TornadoVMInterpreter";
    private static final String QUESTION = "isPersistentObject(Ljava/lang/Object;)Z";

    @Override
    public String name() {
        return "consumed-lookup";
    }

    @Override
    public String releases() {
        return "1.1 to 5.2";
    }

    @Override
    public boolean isNeeded(Draft draft) {
        return !draft.open(INTERPRETER).read(QUESTION).isEmpty();
    }

    @Override
    public void apply(Draft draft) {
        ClassFile interpreter = draft.open(INTERPRETER);
        MethodNode question = interpreter.edit(QUESTION);
        List<AbstractInsnNode> lambdas = Find.all(question, Opcodes.INVOKEDYNAMIC);
        Misfit.unless(lambdas.size() == 2, "it searches for consumed arrays in another way");
        // The compiler numbers a class's lambdas, so this one's name differs between releases.
        Handle listTest = (Handle) ((InvokeDynamicInsnNode) lambdas.get(1)).bsmArgs[1];
        Find.requireOutline(interpreter.read(listTest.getName() + listTest.getDesc()).get(0), "contains()");
        String context = Find.fieldOfType(question, "TornadoExecutionContext").name();
        Find.requireOutline(question, context + " if if " + context + " getPersistedTaskToObjectsMap() values() "
                + "stream() ::nonNull filter() ::" + listTest.getName() + " anyMatch()");

        // What remains pushes the lists, and then the array that the second lambda would have captured.
        for (AbstractInsnNode lambda : lambdas) {
            question.instructions.remove(lambda);
        }
        question.instructions.remove(Find.calls(question, "", "stream").get(0));
        question.instructions.remove(Find.calls(question, "", "filter").get(0));
        new Code().call(ConsumedLookup.class, "isInAny")
                .putInPlaceOf(question, Find.calls(question, "", "anyMatch").get(0));
    }

    public static boolean isInAny(Collection<List<?>> lists, Object array) {
        for (List<?> list : lists) {
            if (list != null && list.contains(array)) {
                return true;
            }
        }
        return false;
    }
}
