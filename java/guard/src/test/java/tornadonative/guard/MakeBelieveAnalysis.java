package tornadonative.guard;

import java.util.Map;

/** The part of {@link MakeBelieveTornado} that reads a task's code for its reductions and its access modes. */
final class MakeBelieveAnalysis {
    static final Map<String, String> CLASSES = Map.of(
            "api.annotations.Reduce", """
                    @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
                    public @interface Reduce { }""",
            "runtime.analyzer.NamedTask", """
                    public record NamedTask(String name) {
                        static void add(@Deprecated int[] in, int[] out) { }
                        static void sum(int[] in, @Deprecated @BASE.api.annotations.Reduce int[] out) { }

                        public boolean isPrebuiltTask() { return name.equals("prebuilt"); }
                        public Object[] getTaskParameters() { return new Object[] {name}; }
                    }""",
            "runtime.analyzer.CodeAnalysis", """
                    import java.lang.reflect.Method;

                    class CodeAnalysis {
                        static Method resolveMethodHandle(Object name) throws Exception {
                            return NamedTask.class.getDeclaredMethod((String) name, int[].class, int[].class);
                        }

                        static Method buildHighLevelGraalGraph(Object name) throws Exception {
                            Method method = resolveMethodHandle(name);
                            System.out.println("parsed " + name);
                            return method;
                        }
                    }""",
            "runtime.analyzer.ReduceCodeAnalysis", """
                    import java.util.*;

                    public class ReduceCodeAnalysis {
                        public static List<Integer> analyzeTaskGraph(List<NamedTask> tasks) throws Exception {
                            List<Integer> found = new ArrayList<>();
                            for (NamedTask task : tasks) {
                                if (task.isPrebuiltTask()) { continue; }
                                var method = CodeAnalysis.buildHighLevelGraalGraph(task.getTaskParameters()[0]);
                                if (Arrays.deepToString(method.getParameterAnnotations()).contains("Reduce")) {
                                    found.add(tasks.indexOf(task));
                                }
                            }
                            return found;
                        }
                    }""",
            "runtime.sketcher.TornadoSketcher", """
                    public class TornadoSketcher {
                        record Sketch(Object graph, String modes) { }

                        public static String methodAccesses;

                        static void buildSketch() { }

                        static Sketch buildSketch(String modes, Runnable meanwhile) {
                            methodAccesses = modes;
                            return new Sketch(copy(meanwhile), methodAccesses);
                        }

                        static Object copy(Runnable meanwhile) { meanwhile.run(); return null; }

                        public static void main(String[] arguments) {
                            Runnable another = () -> System.out.println(buildSketch("write", () -> { }).modes());
                            System.out.println(buildSketch("read", another).modes());
                        }
                    }""",
            "programs.Searches", """
                    import BASE.runtime.analyzer.*;

                    public class Searches {
                        public static void main(String[] names) {
                            try {
                                var tasks = java.util.Arrays.stream(names).map(NamedTask::new).toList();
                                System.out.println(ReduceCodeAnalysis.analyzeTaskGraph(tasks));
                            } catch (Exception failure) {
                                System.out.println(failure.getClass().getSimpleName());
                            }
                        }
                    }""");

    private MakeBelieveAnalysis() {
    }
}
