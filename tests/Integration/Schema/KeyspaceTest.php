<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Schema;

use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Type;

final class KeyspaceTest extends SchemaTestCase
{
    public function testReplicationAndDurabilityAreRead(): void
    {
        $keyspace = self::metadata();
        self::assertSame(self::keyspace(), $keyspace->name());
        self::assertSame('org.apache.cassandra.locator.SimpleStrategy', $keyspace->replicationClassName());
        self::assertSame(['replication_factor' => '1'], iterator_to_array($keyspace->replicationOptions()));
        self::assertTrue($keyspace->hasDurableWrites());

        self::session()->execute('ALTER KEYSPACE ' . self::keyspace() . ' WITH durable_writes = false');

        self::assertFalse(self::metadata()->hasDurableWrites());
    }

    public function testAMissIsFalseExceptForAUserType(): void
    {
        $keyspace = self::metadata();

        self::assertFalse(self::session()->schema()->keyspace(strtoupper(self::keyspace())));
        self::assertFalse($keyspace->table('none'));
        self::assertFalse($keyspace->materializedView('none'));
        self::assertFalse($keyspace->function('none'));
        self::assertFalse($keyspace->function('none', 'list<'));
        self::assertFalse($keyspace->aggregate('none', Type::int()));
        self::assertNull($keyspace->userType('none'));
    }

    public function testEveryColumnOfTheSystemKeyspacesHasAKnownType(): void
    {
        $keyspaces = self::session()->schema()->keyspaces();

        foreach (['system', 'system_schema', 'system_virtual_schema'] as $name) {
            self::assertNotSame([], $keyspaces[$name]->tables());
            foreach ($keyspaces[$name]->tables() as $table) {
                self::assertNotSame([], $table->partitionKey(), $table->name());
                $custom = array_filter($table->columns(), static fn($column) => $column->type() instanceof Type\Custom);
                self::assertSame([], $custom, $table->name());
            }
        }
        self::assertNull($keyspaces['system_virtual_schema']->replicationClassName());
    }

    public function testUserTypesAreResolvedInsideEachOtherAndInColumns(): void
    {
        self::session()->execute('CREATE TYPE "Zip ""Code""" (digits int, "Area" varchar)');
        self::session()->execute('CREATE TYPE address (street text, zips set<frozen<"Zip ""Code""">>)');
        $table = self::createTable('k int PRIMARY KEY, home frozen<address>');

        $keyspace = self::metadata();
        $address = $keyspace->userType('address');
        $zip = $address->types()['zips']->valueType();

        self::assertSame(['Zip "Code"', 'address'], array_keys($keyspace->userTypes()));
        self::assertSame([self::keyspace(), 'address'], [$address->keyspace(), $address->name()]);
        self::assertSame(['digits' => 'int', 'Area' => 'text'], array_map(strval(...), $zip->types()));
        self::assertSame(self::keyspace() . '.address', (string) $keyspace->table($table)->column('home')->type());

        $home = $address->create('street', 'High Street', 'zips', Type::set($zip)->create($zip->create('digits', 7)));
        self::session()->execute("INSERT INTO {$table} (k, home) VALUES (1, ?)", ['arguments' => [$home]]);

        self::assertTrue($home == self::session()->execute("SELECT home FROM {$table}")->first()['home']);
    }

    public function testOverloadsAreToldApartByTheirArgumentTypes(): void
    {
        self::session()->execute('CREATE TYPE point (x int)');
        self::createFunction('pick(a int, b text) RETURNS NULL ON NULL INPUT RETURNS int', 'return a;');
        self::createFunction('pick(m map<text, int>, p point) CALLED ON NULL INPUT RETURNS text', 'return null;');

        $keyspace = self::metadata();
        $first = $keyspace->function('pick', 'int', Type::varchar());
        $second = $keyspace->function('pick', 'frozen<map<text,int>>', $keyspace->userType('point'));

        self::assertSame(['pick', 'pick(int,text)', 'pick(int,text)'], [
            $first->simpleName(),
            $first->name(),
            $first->signature(),
        ]);
        self::assertSame(['a' => 'int', 'b' => 'text'], array_map(strval(...), $first->arguments()));
        self::assertSame(['int', 'java', 'return a;'], [
            (string) $first->returnType(),
            $first->language(),
            $first->body(),
        ]);
        self::assertSame([false, true], [$first->isCalledOnNullInput(), $second->isCalledOnNullInput()]);
        self::assertTrue($first == $keyspace->functions()['pick(int,text)']);
        self::assertTrue($first == $keyspace->function('pick', 'int, text'));
        self::assertTrue($second == $keyspace->function('pick', Type::map(Type::text(), Type::int()), 'point'));
        self::assertFalse($keyspace->function('pick', 'text', 'int'));
        self::assertFalse($keyspace->function('pick'));
    }

    public function testAnArgumentTypeMustBeAStringOrAType(): void
    {
        $this->expectException(InvalidArgumentException::class);
        $this->expectExceptionMessage('a string or an instance of Cassandra\Type, 5 given');

        self::metadata()->function('pick', 5);
    }

    public function testAnAggregateKnowsItsFunctions(): void
    {
        self::createFunction('step(sum int, n int) CALLED ON NULL INPUT RETURNS int', 'return sum + n;');
        self::createFunction('step(sum int, s text) CALLED ON NULL INPUT RETURNS int', 'return sum;');
        self::createFunction('show(sum int) CALLED ON NULL INPUT RETURNS text', 'return "" + sum;');
        self::session()->execute('CREATE AGGREGATE total(int) SFUNC step STYPE int FINALFUNC show INITCOND 0');
        self::session()->execute('CREATE AGGREGATE total(text) SFUNC step STYPE int');

        $keyspace = self::metadata();
        $full = $keyspace->aggregate('total', Type::int());
        $bare = $keyspace->aggregate('total', 'text');

        self::assertSame(['total(int)', 'total(text)'], array_keys($keyspace->aggregates()));
        self::assertSame(['total', 'total(int)', 'total(int)'], [
            $full->simpleName(),
            $full->name(),
            $full->signature(),
        ]);
        self::assertSame(
            ['int', 'int', 'text'],
            array_map(strval(...), [...$full->argumentTypes(), $full->stateType(), $full->returnType()]),
        );
        self::assertSame(['step(int,int)', 'show(int)', '0'], [
            $full->stateFunction()->name(),
            $full->finalFunction()->name(),
            $full->initialCondition(),
        ]);
        self::assertSame(['step(int,text)', null, null], [
            $bare->stateFunction()->name(),
            $bare->finalFunction(),
            $bare->initialCondition(),
        ]);
    }

    private static function createFunction(string $head, string $body): void
    {
        self::executeOrSkip("CREATE FUNCTION {$head} LANGUAGE java AS '{$body}'");
    }
}
