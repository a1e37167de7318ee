<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** The coordinator has too much to do. */
class OverloadedException extends ServerException {}
