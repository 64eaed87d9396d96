package tornadonative.guard.patches;

import java.lang.reflect.Array;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import tornadonative.guard.plans.Argument;
import tornadonative.guard.plans.Copy;
import tornadonative.guard.plans.PlanHooks;
import tornadonative.guard.plans.Reflect;
import tornadonative.guard.plans.Snapshot;
import tornadonative.guard.rewriting.ClassFile;
import tornadonative.guard.rewriting.Code;
import tornadonative.guard.rewriting.Draft;
import tornadonative.guard.rewriting.Find;
import tornadonative.guard.rewriting.Member;
import tornadonative.guard.rewriting.Misfit;
import tornadonative.guard.rewriting.Patch;

/**
 * The device reduces the largest power of two of an array's elements, while a thread reduces the rest on the host. That
 * thread reads the host's array, even if an earlier task or graph made the values on the device. In that case this has
 * it start again afterwards, on a download of them.
 */
public final class UnevenReductions implements Patch {
    @Override
    public String name() {
        return "uneven-reductions";
    }

    @Override
    public String releases() {
        return "1.0.4 to 5.2";
    }

    @Override
    public void apply(Draft draft) {
        PlanHooks.addTo(draft);
        ClassFile reduction = draft.open("runtime/tasks/ReduceTaskGraph");
        MethodNode merge = reduction.edit("updateOutputArrays(");
        List<MethodInsnNode> joins = Find.calls(merge, "/ReduceTaskGraph", "joinHostThreads");
        Misfit.unless(joins.size() == 1, "it does not wait once for the host's part of a reduction");
        Member spares = reduction.addField("spares", "Ljava/util/Map;");
        new Code().self().get(spares).call(UnevenReductions.class, "redoHostParts").set(spares)
                .insertBefore(merge, joins.get(0).getNext());
    }

    /** {@code known} has the arrays that receive the downloads, by the input that each stands in for. */
    public static Map<Object, Object> redoHostParts(Object reduction, Map<Object, Object> known)
            throws ReflectiveOperationException {
        List<Thread> hostParts = Reflect.get(reduction, "threadSequentialExecution");
        if (hostParts == null) {
            return null;
        }
        Map<Object, Object> spares = known == null ? new IdentityHashMap<>() : known;
        Snapshot graph = Snapshot.onlyGraphOf(Reflect.get(reduction, "executionPlan"));
        // The host's code gets the value in this map for each parameter that is a key.
        Map<Object, Object> standIns = Reflect.get(reduction, "hostHybridVariables");
        Map<Object, Object> neutrals = Reflect.get(reduction, "neutralElementsNew");
        for (Thread hostPart : hostParts) {
            Object task = Reflect.get(hostPart, "taskPackage");
            Object[] parameters = Reflect.call(task, "getTaskParameters");
            int position = graph.<List<?>>field("taskPackages").indexOf(task);
            boolean wasStale = false;
            try {
                for (Object parameter : parameters) {
                    Argument input = neutrals.containsKey(parameter) ? null : graph.find(parameter);
                    if (input != null && isMadeOnDevice(input, position)) {
                        standIns.put(parameter, download(input, position, spares));
                        wasStale = true;
                    }
                }
                if (wasStale) {
                    clearResults(reduction, parameters, standIns, neutrals);
                    hostPart.run();
                }
            } finally {
                standIns.keySet().removeAll(spares.keySet());
            }
        }
        return spares;
    }

    private static boolean isMadeOnDevice(Argument input, int position) {
        List<Integer> writers = input.writers();
        return !input.graph().leftResultsOnHost()
                && (input.isConsumed() || !writers.isEmpty() && writers.get(0) < position)
                && !input.graph().isVirtual();
    }

    private static Object download(Argument input, int position, Map<Object, Object> spares)
            throws ReflectiveOperationException {
        List<Integer> writers = input.writers();
        Copy copy = input.current();
        if (copy == null || input.arrayBytes() == 0
                || !writers.isEmpty() && writers.get(writers.size() - 1) >= position) {
            throw Reflect.exception(input.graph().graph(), "TornadoRuntimeException", "a reduction's size is not a "
                    + "power of two, so the host must reduce a part of " + input + ", but cannot get the values that "
                    + "the device had. Pad the input to a power of two, or give it an array that no later task writes");
        }
        Object array = input.object();
        if (!spares.containsKey(array)) {
            Class<?> type = array.getClass();
            spares.put(array, type.isArray() ? Array.newInstance(type.getComponentType(), Array.getLength(array))
                    : type.getConstructor(int.class).newInstance(Reflect.<Integer>call(array, "getSize")));
        }
        input.download(copy, spares.get(array), 0);
        return spares.get(array);
    }

    private static void clearResults(Object reduction, Object[] parameters, Map<Object, Object> standIns,
            Map<Object, Object> neutrals) {
        for (Object parameter : parameters) {
            if (neutrals.containsKey(parameter)) {
                Reflect.call(reduction, "fillOutputArrayWithNeutral", standIns.get(parameter), neutrals.get(parameter));
            }
        }
    }
}
