<?php

declare(strict_types=1);

namespace Cassandra;

/** The parent of values of custom types. The driver itself reads such a value as a Blob. */
abstract class Custom implements Value {}
