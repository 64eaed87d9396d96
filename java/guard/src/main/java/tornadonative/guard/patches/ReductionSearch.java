package tornadonative.guard.patches;

import java.lang.annotation.Annotation;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.List;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import tornadonative.guard.plans.Reflect;
import tornadonative.guard.rewriting.Code;
import tornadonative.guard.rewriting.Draft;
import tornadonative.guard.rewriting.Find;
import tornadonative.guard.rewriting.Member;
import tornadonative.guard.rewriting.Misfit;
import tornadonative.guard.rewriting.Patch;

/**
 * At a graph's first execution, TornadoVM looks for parameters that are marked {@code @Reduce}. To get at a task's
 * method it starts a second Graal, the one that compiles for the host, and has that parse the task. This reads the
 * annotations directly, and gives the search no tasks if there is nothing to find.
 */
public final class ReductionSearch implements Patch {
    private static final String REDUCE = "uk.ac.manchester.tornado.api.annotations.Reduce";
    private static final String PARSER = "buildHighLevelGraalGraph";
    private static final String SEARCH = "analyzeTaskGraph(Ljava/util/List;)";
    /** Where that static method has its parameter. */
    private static final int TASKS = 0;

    @Override
    public String name() {
        return "reduction-search";
    }

    @Override
    public String releases() {
        return "1.0.4 to 5.2";
    }

    @Override
    public void apply(Draft draft) {
        List<MethodNode> parsers = draft.open("runtime/analyzer/CodeAnalysis").read(PARSER + "(");
        Misfit.unless(parsers.size() == 1, "it has not one method " + PARSER);
        Member resolver = Find.member(parsers.get(0), "resolveMethodHandle");
        MethodNode search = draft.open("runtime/analyzer/ReduceCodeAnalysis").edit(SEARCH);
        for (String step : List.of("getTaskParameters", PARSER, "getParameterAnnotations")) {
            Find.member(search, step);
        }
        new Code().local(TASKS)
                .constant(new Handle(Opcodes.H_INVOKESTATIC, resolver.owner(), resolver.name(), resolver.descriptor(),
                        false))
                .call(ReductionSearch.class, "allOrNone").add(new VarInsnNode(Opcodes.ASTORE, TASKS))
                .insertAtStart(search);
    }

    /** The search numbers the tasks by their places in the list, so it cannot be given only some. */
    public static List<?> allOrNone(List<?> tasks, MethodHandle resolver) throws Throwable {
        for (Object task : tasks) {
            if (!Reflect.<Boolean>call(task, "isPrebuiltTask")) {
                Object lambda = Reflect.<Object[]>call(task, "getTaskParameters")[0];
                if (reduces((Method) resolver.invokeExact(lambda))) {
                    return tasks;
                }
            }
        }
        return List.of();
    }

    private static boolean reduces(Method method) {
        for (Annotation[] ofParameter : method.getParameterAnnotations()) {
            for (Annotation annotation : ofParameter) {
                if (annotation.annotationType().getName().equals(REDUCE)) {
                    return true;
                }
            }
        }
        return false;
    }
}
