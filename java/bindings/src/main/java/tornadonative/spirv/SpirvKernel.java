package tornadonative.spirv;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Writes a SPIR-V module with one straight-line kernel, so that no compiler is needed and no binary is kept.
 * Types and values are named by their ids. Numbers are those of the SPIR-V 1.0 specification.
 */
public final class SpirvKernel {
    public static final int GLOBAL_INVOCATION_ID = 28;
    public static final int GLOBAL_SIZE = 31;
    public static final int LOCAL = 4;
    public static final int GLOBAL = 5;

    private static final int MAGIC = 0x07230203;
    private static final int VERSION = 0x00010000;
    private static final int INPUT = 1;
    private static final int ADDRESSES = 4;
    private static final int KERNEL = 6;
    private static final int FLOAT64 = 10;
    private static final int PHYSICAL64 = 2;
    private static final int OPENCL = 2;
    private static final int BUILT_IN = 11;
    private static final int LOCAL_SIZE = 17;
    private static final Map<Integer, Integer> INTEGER_CAPABILITIES = Map.of(8, 39, 16, 22, 32, KERNEL, 64, 11);

    private enum Op {
        MEMORY_MODEL(14), ENTRY_POINT(15), EXECUTION_MODE(16), CAPABILITY(17), TYPE_VOID(19), TYPE_INT(21),
        TYPE_FLOAT(22), TYPE_VECTOR(23), TYPE_POINTER(32), TYPE_FUNCTION(33), FUNCTION(54), FUNCTION_PARAMETER(55),
        FUNCTION_END(56), VARIABLE(59), LOAD(61), STORE(62), IN_BOUNDS_PTR_ACCESS_CHAIN(70), DECORATE(71),
        COMPOSITE_EXTRACT(81), F_ADD(129), F_MUL(133), LABEL(248), RETURN(253);

        private final int code;

        Op(int code) {
            this.code = code;
        }
    }

    private final String name;
    private final Set<Integer> capabilities = new TreeSet<>(Set.of(ADDRESSES, KERNEL));
    private final Map<List<Integer>, Integer> types = new HashMap<>();
    private final Map<Integer, Integer> typeOfValue = new HashMap<>();
    private final List<Integer> builtIns = new ArrayList<>();
    private final List<Integer> parameterTypes = new ArrayList<>();
    private final List<Integer> annotations = new ArrayList<>();
    private final List<Integer> globals = new ArrayList<>();
    private final List<Integer> parameters = new ArrayList<>();
    private final List<Integer> body = new ArrayList<>();
    private int globalIndex;
    private int nextId = 1;
    private final int function = nextId++;

    public SpirvKernel(String name) {
        this.name = name;
    }

    /** {@code saxpy(float* x, float* y, float a)}: {@code y[i] += a * x[i]}. */
    public static SpirvKernel saxpy() {
        SpirvKernel kernel = new SpirvKernel("saxpy");
        int real = kernel.floatType(32);
        int x = kernel.pointerParameter(GLOBAL, real);
        int y = kernel.pointerParameter(GLOBAL, real);
        int a = kernel.parameter(real);
        int product = kernel.value(kernel.body, Op.F_MUL, real, a, kernel.load(real, kernel.ownElement(x)));
        int target = kernel.ownElement(y);
        kernel.store(target, kernel.value(kernel.body, Op.F_ADD, real, product, kernel.load(real, target)));
        return kernel;
    }

    public String name() {
        return name;
    }

    public int intType(int bits) {
        capabilities.add(INTEGER_CAPABILITIES.get(bits));
        return type(Op.TYPE_INT, bits, 0);
    }

    public int floatType(int bits) {
        capabilities.add(bits == Double.SIZE ? FLOAT64 : KERNEL);
        return type(Op.TYPE_FLOAT, bits);
    }

    /** Three 64-bit integers, as the built-in sizes and ids are. */
    public int sizesType() {
        return type(Op.TYPE_VECTOR, intType(64), 3);
    }

    public int parameter(int type) {
        parameterTypes.add(type);
        return value(parameters, Op.FUNCTION_PARAMETER, type);
    }

    public int pointerParameter(int storage, int elementType) {
        return parameter(type(Op.TYPE_POINTER, storage, elementType));
    }

    /** Must come before any built-in is read. */
    public void requireGroupSize(int x) {
        emit(annotations, Op.EXECUTION_MODE, function, LOCAL_SIZE, x, 1, 1);
    }

    public int builtIn(int which) {
        int variable = value(globals, Op.VARIABLE, type(Op.TYPE_POINTER, INPUT, sizesType()), INPUT);
        emit(annotations, Op.DECORATE, variable, BUILT_IN, which);
        builtIns.add(variable);
        return load(sizesType(), variable);
    }

    /** The address of the element at this work-item's global index. */
    public int ownElement(int pointer) {
        if (globalIndex == 0) {
            globalIndex = value(body, Op.COMPOSITE_EXTRACT, intType(64), builtIn(GLOBAL_INVOCATION_ID), 0);
        }
        return value(body, Op.IN_BOUNDS_PTR_ACCESS_CHAIN, typeOfValue.get(pointer), pointer, globalIndex);
    }

    public int load(int type, int pointer) {
        return value(body, Op.LOAD, type, pointer);
    }

    public void store(int pointer, int value) {
        emit(body, Op.STORE, pointer, value);
    }

    public byte[] assemble() {
        int voidType = type(Op.TYPE_VOID);
        int signature = type(Op.TYPE_FUNCTION, join(new int[] {voidType}, array(parameterTypes)));
        int label = nextId++;

        List<Integer> words = new ArrayList<>(List.of(MAGIC, VERSION, 0, nextId, 0));
        capabilities.forEach(capability -> emit(words, Op.CAPABILITY, capability));
        emit(words, Op.MEMORY_MODEL, PHYSICAL64, OPENCL);
        emit(words, Op.ENTRY_POINT, join(new int[] {KERNEL, function}, literal(name), array(builtIns)));
        words.addAll(annotations);
        words.addAll(globals);
        emit(words, Op.FUNCTION, voidType, function, 0, signature);
        words.addAll(parameters);
        emit(words, Op.LABEL, label);
        words.addAll(body);
        emit(words, Op.RETURN);
        emit(words, Op.FUNCTION_END);

        ByteBuffer bytes = ByteBuffer.allocate(words.size() * Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        words.forEach(bytes::putInt);
        return bytes.array();
    }

    /** A type may be declared only once. */
    private int type(Op op, int... operands) {
        List<Integer> key = Arrays.stream(join(new int[] {op.code}, operands)).boxed().toList();
        return types.computeIfAbsent(key, absent -> {
            emit(globals, op, join(new int[] {nextId}, operands));
            return nextId++;
        });
    }

    private int value(List<Integer> section, Op op, int type, int... operands) {
        emit(section, op, join(new int[] {type, nextId}, operands));
        typeOfValue.put(nextId, type);
        return nextId++;
    }

    private static void emit(List<Integer> section, Op op, int... operands) {
        section.add((operands.length + 1) << 16 | op.code);
        Arrays.stream(operands).forEach(section::add);
    }

    private static int[] literal(String text) {
        byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
        int[] words = new int[utf8.length / Integer.BYTES + 1];
        byte[] padded = Arrays.copyOf(utf8, words.length * Integer.BYTES);
        ByteBuffer.wrap(padded).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().get(words);
        return words;
    }

    private static int[] array(List<Integer> words) {
        return words.stream().mapToInt(Integer::intValue).toArray();
    }

    private static int[] join(int[]... parts) {
        return Arrays.stream(parts).flatMapToInt(Arrays::stream).toArray();
    }
}
