"""Usage: class-trees.py SEED COUNT   Prints kernels that take random classes, the same on both sides."""

import random
import sys

SCALARS = ["char", "bool", "short", "int", "float", "double", "long", "int *", "__int128"]
MAX_DEPTH = 3
chance = random.Random(int(sys.argv[1]))
depths = {}


def member(name, classes):
    kind = chance.choice(SCALARS + classes * 2)
    scalar = chance.choice(SCALARS)
    return chance.choice(
        [
            *[f"{kind} {name};"] * 5,
            f"char {name};",
            *[f"struct {{}} {name};"] * 2,
            f"{kind} {name}[{chance.randint(1, 3)}];",
            f"unsigned {name} : {chance.randint(1, 20)};",
            f"alignas(16) {scalar} {name};",
            f"union {{ {scalar} {name}_a; char {name}_b[3]; }};",
            f"struct {{ {scalar} a; char b; }} {name};",
        ]
    )


for number in range(int(sys.argv[2])):
    name = f"C{number}"
    shallow = [each for each, depth in depths.items() if depth < MAX_DEPTH]
    bases = chance.sample(shallow, min(len(shallow), chance.choice([0, 1, 1, 2])))
    held = chance.sample(shallow, min(len(shallow), chance.choice([0, 2])))
    depths[name] = 1 + max((depths[each] for each in bases + held), default=0)
    # Members of a base and of its heir often have the same name.
    body = [member(f"m{index}", held) for index in range(chance.choice([0, 0, 1, 2, 3]))]
    # With a constructor, an heir may use the padding at the class's end.
    if chance.random() < 0.6:
        body.append(f"__host__ __device__ {name}() {{}}")
    print("namespace n {", f"struct {name}", ": " * bool(bases) + ", ".join(bases), "{", *body, "};")
    print(f"template <class T> __global__ void take{number}(T value, T *out) {{ *out = value; }}")
    print(f"void launch({name} *out) {{ take{number}<<<1, 1>>>(*out, out); }}", "}")

# As in std::tuple: each element is a member of one name, in a base of one name.
print("""template <int N, class T> struct Leaf { T value; __host__ __device__ Leaf() {} };
template <int N, class... T> struct Chain {};
template <int N, class T, class... Rest> struct Chain<N, T, Rest...> : Chain<N + 1, Rest...>, Leaf<N, T> {};
template <int N, class T> struct Chain<N, T> : Leaf<N, T> {};
template <class T> __global__ void take(T value, T *out) { *out = value; }""")
chains = {", ".join(chance.choices(SCALARS, k=chance.randint(2, 5))) for _ in range(int(sys.argv[2]) // 2)}
for elements in sorted(chains):
    print(f"void launch(Chain<0, {elements}> *out) {{ take<<<1, 1>>>(*out, out); }}")
