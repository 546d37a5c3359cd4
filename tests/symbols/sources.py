"""A sample of each language, and its outline: `kind [parent.]name | signature`."""

SAMPLES = {
    "app.py": (
        """import os
TIMEOUT = 30
type Pair[T] = tuple[T, T]

@decorated
class Client(Base):
    retries = 3

    async def fetch(
        self,  # who asks
        url: str = "https://user:pw@host",
    ) -> bytes:
        def helper(): ...

if os.name == "nt":
    def spawn(): pass
""",
        """constant TIMEOUT | TIMEOUT
        type Pair | type Pair[T]
        class Client | class Client(Base)
        method Client.fetch | async def fetch(self, url: str =…) -> bytes
        function spawn | def spawn()""",
    ),
    "app.js": (
        """const fs = require('fs');
export const LIMIT = 5, add = (a, b) => a + b;
export default class Cart extends Base {
  static #total(items) { const inner = 1; }
  onClick = (event) => {};
  count = 0;
}
function* walk(tree) {}
Cart.prototype.empty = function () {};
module.exports = { save(cart) {}, load: async (id) => {}, version: 2 };
(function () { function hidden() {} })();
describe('cart', () => { const local = 1; });
""",
        """constant LIMIT | LIMIT
        function add | add = (a, b)
        class Cart | class Cart extends Base
        method Cart.#total | static #total(items)
        method Cart.onClick | onClick = (event)
        function walk | function* walk(tree)
        function empty | Cart.prototype.empty = function ()
        function save | save(cart)
        function load | load: async (id)
        function hidden | function hidden()""",
    ),
    "app.ts": (
        """export interface Store<T> { get(id: string): Promise<T>; size: number }
export type Id = string | number;
export enum Colour { Red }
namespace Util { export function clamp(n: number): number { return n } }
@Injectable()
abstract class Repo { abstract find(id: Id): void; private save(): void {} }
declare function native(x: number): void;
""",
        """interface Store | interface Store<T>
        method Store.get | get(id: string): Promise<T>
        type Id | type Id
        enum Colour | enum Colour
        module Util | namespace Util
        function clamp | function clamp(n: number): number
        class Repo | abstract class Repo
        method Repo.find | abstract find(id: Id): void
        method Repo.save | private save(): void
        function native | function native(x: number): void""",
    ),
    "app.tsx": (
        """export const Button = ({ label }: Props) => <button>{label}</button>;
export default function Page() { return <Button label="go" /> }
""",
        """function Button | Button = ({ label }: Props)
        function Page | function Page()""",
    ),
    "app.go": (
        """package app
const ( MaxSize = 10 )
var ErrGone = errors.New("gone")
type Queue[T any] struct { items []T }
type Reader interface { Read() error }
type ID int
func (q *Queue[T]) Push(item T) error { return nil }
func New() *Queue[int] { return nil }
""",
        """constant MaxSize | MaxSize
        variable ErrGone | ErrGone
        struct Queue | type Queue[T any] struct
        interface Reader | type Reader interface
        type ID | type ID int
        method Queue.Push | func (q *Queue[T]) Push(item T) error
        function New | func New() *Queue[int]""",
    ),
    "app.rs": (
        """pub const KEY: &str = "hunter2";
#[derive(Debug)]
pub struct Pool<T> { items: Vec<T> }
pub enum State { Idle }
pub trait Run { fn run(&self) -> State; }
impl<'a, T> Run for Pool<T> { fn run(&self) -> State { State::Idle } }
mod inner { pub async fn start(name: &'static str) {} }
macro_rules! retry { () => {} }
""",
        """constant KEY | KEY
        struct Pool | pub struct Pool<T>
        enum State | pub enum State
        trait Run | pub trait Run
        method Run.run | fn run(&self) -> State
        impl Pool | impl<'a, T> Run for Pool<T>
        method Pool.run | fn run(&self) -> State
        module inner | mod inner
        function start | pub async fn start(name: &'static str)
        macro retry | macro_rules! retry""",
    ),
    "App.java": (
        """package app;
@Service("billing")
public class App implements Runnable {
  App(int size) {}
  @Override public void run() {}
  enum Mode { ON; boolean isOn() { return true; } }
  record Point(int x) {}
}
interface Sink { void accept(String line); }
""",
        """class App | public class App implements Runnable
        method App.App | App(int size)
        method App.run | public void run()
        enum App.Mode | enum Mode
        method Mode.isOn | boolean isOn()
        class App.Point | record Point(int x)
        interface Sink | interface Sink
        method Sink.accept | void accept(String line)""",
    ),
    "app.c": (
        """#ifndef APP_H
#define APP_H
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define TOKEN "hunter2"
struct forward;
typedef struct node { int value; } node_t;
static int counter = 0;
char *copy(const char *text);
static int *grow(int *items) { return items; }
#endif
""",
        """macro MAX | #define MAX(a, b)
        macro TOKEN | #define TOKEN
        struct node | struct node
        type node_t | typedef struct node
        function copy | char *copy(const char *text)
        function grow | static int *grow(int *items)""",
    ),
    "app.cpp": (
        """namespace audio {
template <typename T> class Filter : public Base {
 public:
  Filter(int order);
  T& process(T sample) const;
 private:
  int order_;
};
using Gain = float;
void Mixer::reset() {}
}
""",
        """module audio | namespace audio
        class Filter | class Filter : public Base
        method Filter.Filter | Filter(int order)
        method Filter.process | T& process(T sample) const
        type Gain | using Gain = float
        method Mixer.reset | void Mixer::reset()""",
    ),
    "App.cs": (
        """namespace Shop;
[Route("orders")]
public class Orders : Controller {
  public int Count { get; set; }
  public async Task<Order> Find(int id) => null;
}
public interface IClock { DateTime Now(); }
""",
        """module Shop | namespace Shop
        class Orders | public class Orders : Controller
        property Orders.Count | public int Count
        method Orders.Find | public async Task<Order> Find(int id)
        interface IClock | public interface IClock
        method IClock.Now | DateTime Now()""",
    ),
    "app.rb": (
        """LIMIT = 5
module Shop
  class Order < Base
    # Finds one.
    def self.find(id)
      nil
    end
    def paid?
    end
    private def total(tax: 0)
      1
    end
  end
end
""",
        """constant LIMIT | LIMIT
        module Shop | module Shop
        class Order | class Order < Base
        method Order.find | def self.find(id)
        method Order.paid? | def paid?
        method Order.total | def total(tax: 0)""",
    ),
    "app.php": (
        """<?php
namespace App;
#[Entity]
final class User extends Model { public function name(): string { return ''; } }
trait Greets { abstract function greet(); }
function helper($value = 'secret') {}
""",
        """module App | namespace App
        class User | final class User extends Model
        method User.name | public function name(): string
        trait Greets | trait Greets
        method Greets.greet | abstract function greet()
        function helper | function helper($value =…)""",
    ),
}
