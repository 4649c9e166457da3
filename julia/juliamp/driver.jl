# The Julia half of the juliamp driver. Sites arrive counted from 0; strings carry the same phase as ours.
module RunbenchDriver

import MajoranaPropagation as MP
import PauliPropagation as PP
import PauliPropagation.PropagationBase as PB
using PythonCall: pyconvert, pylist, pytuple

# Each string's letters (always empty), its sites, and its coefficient or angle.
const Strings = Vector{Tuple{String,Vector{Int},Float64}}

struct Run{Cache,State}
    cache::Cache
    gates::Vector{PB.Gate}
    angles::Vector{Float64}
    state::State
    atol::Float64
    max_unpaired::Float64
    max_length::Float64
end

# Only a FermionicRotation can put off truncation, and it finds its generator by symbol and sites.
# So a group is the symbol :runbench_group, with its place in this list as its one site.
const GENERATORS = MP.MajoranaSum[]
MP.MajoranaSum(::Integer, ::Val{:runbench_group}, place) = GENERATORS[only(place)]

bits(width, sites) = MP.MajoranaString(width, sites .+ 1).gammas

function gate_and_angle(width, parts)
    if length(parts) == 1
        _, sites, angle = only(parts)
        return MP.MajoranaRotation(bits(width, sites)), angle
    end
    # A FermionicRotation is exp(-iθG), with no half.
    generator = mergewith(+, (Dict(bits(width, sites) => angle / 2) for (_, sites, angle) in parts)...)
    push!(GENERATORS, MP.MajoranaSum(width, false, generator))
    return MP.FermionicRotation(:runbench_group, [length(GENERATORS)]), 1.0
end

string_type(width) = PP.getinttype(width)

function start(width, observable, occupied, groups, atol, max_unpaired, max_length)
    terms = pyconvert(Strings, observable)
    strings = string_type(width)[bits(width, sites) for (_, sites, _) in terms]
    cache = PB.PropagationCache(MP.VectorMajoranaSum(width, false, strings, Float64[last(term) for term in terms]))
    step = [gate_and_angle(width, parts) for parts in pyconvert(Vector{Strings}, groups)]
    gates, angles = PB.Gate[first(pair) for pair in step], Float64[last(pair) for pair in step]
    state = MP.FockState(width, pyconvert(Vector{Int}, occupied) .+ 1)
    return Run(cache, gates, angles, state, Float64(atol), Float64(max_unpaired), Float64(max_length))
end

has_zones() = isdefined(MP, :MultiMajoranaSum)

"A run that has not begun, with its sum split into as many zones as the library chooses for these threads."
function in_zones(run::Run)
    cache = PB.PropagationCache(MP.MultiMajoranaSum(PB.mainsum(run.cache)))
    others = (getfield(run, name) for name in fieldnames(Run) if name != :cache)
    return Run(cache, others...)
end

function advance(run::Run)
    PB.propagate!(
        run.gates, run.cache, run.angles;
        min_abs_coeff=run.atol, max_unpaired=run.max_unpaired, max_weight=run.max_length, truncate_each_mr=false,
    )
    return nothing
end

value(run::Run) = MP.overlapwithfock(PB.activesum(run.cache), run.state)

by_string(width, terms) = Dict(bits(width, sites) => c for (_, sites, c) in pyconvert(Strings, terms))

overlap(run::Run, weights) = sum((get(weights, string, 0.0) * c for (string, c) in PB.activesum(run.cache)); init=0.0)

squared_norm(run::Run) = sum((abs2(c) for (_, c) in PB.activesum(run.cache)); init=0.0)

count_terms(run::Run) = length(run.cache)

native_bytes(run::Run) = Base.summarysize(run.cache)

function held_terms(run::Run)
    sites = 0:2*MP.nfermions(run.cache)-1
    return pylist(
        (pytuple(site for site in sites if !iszero((string >> site) & one(string))), coefficient)
        for (string, coefficient) in PB.activesum(run.cache)
    )
end

end
